package config

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/qaloop/qaloop/internal/plain"
	"github.com/qaloop/qaloop/internal/secret"
)

// Error lists what is wrong with a configuration, in the order of the file.
type Error struct {
	Problems []Problem
}

// A Problem is one mistake. Its message is one line, gives the fix and holds no secret.
type Problem struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Error returns a line for each problem.
func (e *Error) Error() string {
	lines := make([]string, len(e.Problems))
	for i, problem := range e.Problems {
		lines[i] = fmt.Sprintf("line %d: %s", problem.Line, problem.Message)
	}
	return strings.Join(lines, "\n")
}

func problemf(line int, format string, args ...any) *Problem {
	return &Problem{Line: max(line, 1), Message: fmt.Sprintf(format, args...)}
}

// quote makes text from the file fit for a message.
func quote(text string) string {
	text = plain.Shorten(secret.Redact(text), 60)
	if found := lookAlike.FindStringSubmatch(text); found != nil {
		return fmt.Sprintf("%q (whose %q is not a Latin letter)", text, found[1]+found[2])
	}
	return fmt.Sprintf("%q", text)
}

// lookAlike matches a Cyrillic or Greek letter in a Latin word, where a reader would not see it.
var lookAlike = regexp.MustCompile(`[a-zA-Z]([\p{Cyrillic}\p{Greek}])|([\p{Cyrillic}\p{Greek}])[a-zA-Z]`)
