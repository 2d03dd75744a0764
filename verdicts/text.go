package verdicts

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/qaloop/qaloop/internal/secret"
	"github.com/qaloop/qaloop/verdicts/internal/words"
)

const longestText = 2000

// keep makes a text fit to be kept in a report: no secret, and a bounded length.
func keep(text string) string { return shorten(secret.Redact(strings.TrimSpace(text)), longestText) }

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}

// quote shows a part of the text in a message.
func quote(text string) string { return `"` + shorten(keep(text), 60) + `"` }

var placeholderWords = words.NewSet("n, x, id, description, name, task, title, sha, commit, hash, criterion, criteria, threshold, evidence, agent, what, why, " +
	"reason, summary, result, verdict, status, number, path, file, your, insert, here, .., /, |")

// isPlaceholder reports whether a value is still the blank of a template, such as "[N] of 3" or "<task>".
func isPlaceholder(value string) bool {
	if value == "" {
		return false
	}
	if strings.HasPrefix(value, "${") || value[0] == '$' && len(value) > 1 && value == strings.ToUpper(value) && value[1] >= 'A' {
		return true
	}
	kind := strings.IndexByte("[<{", value[0])
	if kind < 0 {
		return false
	}
	inside, rest, closed := strings.Cut(value[1:], "]>}"[kind:kind+1])
	tokens := words.Split(inside, labelTokens)
	if after := words.Split(rest, 2); !closed || after.IsWord(0) && after.At(0) != "of" {
		return false
	}
	if kind == 0 {
		return placeholderWords.In(tokens) && (!slices.ContainsFunc(tokens, hasDigit) || strings.Contains(inside, " ") && !strings.ContainsAny(inside, "-#") && tokens.At(0) != "task")
	}
	return len(tokens.FromWord()) > 0 && !hasDigit(tokens.FromWord()[0]) || tokens.At(0) == words.Range
}

var nothing = []string{"", "none", "n/a", "na", "nil", "null", "no", "nothing", "tbd", "todo"}

func isMark(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// isNothing reports whether a value is blank, or says that there is nothing to say.
func isNothing(value string) bool {
	word := strings.TrimFunc(value, isMark)
	return isPlaceholder(value) || slices.ContainsFunc(nothing, func(n string) bool { return len(n) == len(word) && strings.EqualFold(n, word) })
}

// joinText puts more text after a text that may be empty.
func joinText(text, more string) string {
	if text != "" {
		more = text + " " + more
	}
	return strings.TrimSpace(more)
}
