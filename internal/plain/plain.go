// Package plain makes users' text fit to show or keep, before any escaping.
package plain

import (
	"strings"
	"unicode"

	"github.com/qaloop/qaloop/internal/secret"
)

// Line makes any text one valid line with no secret, control character or mark that reorders text.
func Line(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, text)
	return strings.Join(strings.Fields(secret.Redact(text)), " ")
}

// Shorten cuts text to limit characters, the last of them an ellipsis.
func Shorten(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}
