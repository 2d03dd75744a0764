package view

import (
	"strings"
	"unicode"

	"github.com/qaloop/qaloop/internal/secret"
)

// Line makes any text one valid line with no secret, control character or mark that reorders text.
func Line(text string) string {
	text = strings.Map(func(r rune) rune {
		if !unicode.IsSpace(r) && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, text)
	return strings.Join(strings.Fields(secret.Redact(text)), " ")
}

func clip(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}
