// Package render writes what people and agents read: the status line, the summary comment and the
// escalation issue. It owns all escaping: users' text that passes through it stays text.
package render

import (
	"html"
	"regexp"
	"strings"
	"unicode"

	"github.com/qaloop/qaloop/internal/plain"
)

// joiner is invisible, and stops GitHub from seeing a mention, a reference or a link. Written as an entity,
// it also stops bots that look for "@name" in the raw text, and agents can see that it is there.
const joiner = "&zwj;"

var (
	linkable   = regexp.MustCompile(`(?i)@|#\d|gh-\d|:/|www\.|mailto:|xmpp:`)
	blockStart = regexp.MustCompile(`^\d*[-#+=.)]`)
)

// escape makes text safe anywhere in a line of Markdown, a table's cell included.
func escape(text string) string { return guardStart(escapeInline(plain.Line(text))) }

// guardStart keeps escaped text from opening a heading, a list or a rule.
func guardStart(text string) string {
	if start := blockStart.FindString(text); start != "" && !strings.HasPrefix(text[len(start):], joiner) {
		if rest := text[len(start):]; len(start) == 1 || rest == "" || rest[0] == ' ' {
			return start[:len(start)-1] + `\` + text[len(start)-1:]
		}
	}
	return text
}

func escapeInline(text string) string {
	var b strings.Builder
	runes := []rune(text)
	wordAt := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for i, r := range runes {
		switch {
		case r == '&':
			b.WriteString("&amp;")
		case r == '<':
			b.WriteString("&lt;")
		case r == '>':
			b.WriteString("&gt;")
		case r == '_' && wordAt(i-1) && wordAt(i+1):
			b.WriteRune(r) // inside a word it is no emphasis, and file names stay readable
		case strings.ContainsRune("\\`*_[]|~$", r):
			b.WriteString(`\` + string(r))
		default:
			b.WriteRune(r)
		}
	}
	return linkable.ReplaceAllStringFunc(b.String(), func(match string) string {
		cut := max(1, len(match)-1)
		return match[:cut] + joiner + match[cut:]
	})
}

var escapes = regexp.MustCompile("`[^`\\n]*`|\\\\[[:punct:]]|&(?:amp|lt|gt|zwj);")

// unescape undoes the escaping in Markdown that this package wrote. Code has none.
func unescape(markdown string) string {
	return escapes.ReplaceAllStringFunc(markdown, func(match string) string {
		switch match[0] {
		case '`':
			return match
		case '&':
			return strings.TrimPrefix(html.UnescapeString(match), "\u200d")
		default:
			return match[1:]
		}
	})
}

// fitsCode reports whether text can be set as code, which cannot hold an entity.
func fitsCode(text string) bool {
	return text != "" && !strings.ContainsAny(text, "`<@") && !strings.Contains(text, "##[")
}

// code sets text as code or, if it does not fit there, escapes it.
func code(text string) string {
	if text = plain.Line(text); !fitsCode(text) {
		return escape(text)
	}
	return "`" + text + "`"
}

// sentence renders a sentence of package loop, in which backticks mark code. It must not stand in a table.
func sentence(text string) string {
	parts := strings.Split(plain.Line(text), "`")
	// All the prose between two spans is escaped at once, since markup can form where its parts meet.
	var done, prose strings.Builder
	for i, part := range parts {
		span := strings.TrimSpace(part)
		touchesSpan := done.Len() > 0 && prose.Len() == 0 // their backticks would merge
		if i%2 == 0 || i == len(parts)-1 || !fitsCode(span) || touchesSpan {
			prose.WriteString(part)
			continue
		}
		done.WriteString(escapeInline(prose.String()) + "`" + span + "`")
		prose.Reset()
	}
	return guardStart(strings.TrimSpace(done.String() + escapeInline(prose.String())))
}
