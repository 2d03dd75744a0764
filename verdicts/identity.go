package verdicts

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/qaloop/qaloop/verdicts/internal/words"
)

// notTask matches the parts of a subject that say which round, pull request or commit it is, not which task.
var notTask = regexp.MustCompile(`(?i)[(\[]?(\b(round|attempt|iteration|cycle|pr|pull request|mr)\b[ :#]*\d+( ?(of|/) ?\d+)?|(^|\s)#\d+\b|` +
	`(\b(at|commit|head|sha) |@ ?)[0-9a-f]{7,40}\b|^[0-9a-f]*\d[0-9a-f]{6,39}$|\b\d{4}-\d\d-\d\d\b|^\s*(final|re-?test|re-?check|re-?review|updated?|summary)\s*$)[)\]]?`)

func taskInSubject(subject string) string {
	if subject == "" {
		return ""
	}
	task := strings.Trim(notTask.ReplaceAllString(shorten(subject, longestText), ""), " :,—–-|·")
	if len(split(task).FromWord()) == 0 {
		return ""
	}
	return strings.Join(strings.Fields(task), " ")
}

var attemptLabels = words.NewSet("attempt, attempt number, attempt no, qa attempt, round, qa round, review round, iteration, attempts exhausted")

// readAttempt returns the attempt that a field states, or else one of the given lines.
func readAttempt(lines []*line, titles ...*line) int {
	if _, value := field(lines, attemptLabels); value != "" {
		t := split(value).FromWord()
		if counters.Begins(t) {
			t = t[1:].FromWord()
		}
		if n := attemptNumber(strings.TrimRight(t.At(0), "stndrh")); n > 0 && t.At(1) != words.Dash || n > 0 && !t.IsNumber(2) {
			return n
		}
	}
	for _, l := range slices.Compact(titles) {
		if n := attemptIn(split(l.Text)); n > 0 {
			return n
		}
	}
	for _, l := range lines {
		if !l.past && l.Cells == nil && l.value == "" && counters.Begins(l.head) && len(l.head) <= 5 && !hasMark(l.head, ":") && (l.Heading == 0 || l == lines[0]) {
			return attemptIn(l.head)
		}
	}
	return 0
}

// attemptIn finds "attempt 2" where it stands by itself, and not in a phrase such as "the round 1 findings".
func attemptIn(t words.Tokens) int {
	for i := range t {
		if !counters.Has(t.At(i)) {
			continue
		}
		number := i + 1
		if t.Is(number, "#", ":", "=") {
			number++
		}
		result, _ := verdictWords.phrase(t[max(0, i-1):i])
		alone := !t.IsWord(i-1) || result != "" || qaNouns.Has(t.At(i-1)) || t.At(i-1) == "qa" || t.At(i+1) == "="
		ends := !t.IsWord(number+1) || t.At(number+1) == "of" || t.At(number+1) == "qa" || t.At(number+2) == "="
		if n := attemptNumber(t.At(number)); n > 0 && alone && ends {
			return n
		}
	}
	return 0
}

func attemptNumber(text string) int {
	if n, err := strconv.Atoi(text); err == nil && n < 1000 {
		return n
	}
	return 0
}
