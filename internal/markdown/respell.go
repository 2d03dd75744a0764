package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Respell returns a short text with its characters spelled as [Read] spells them: spaces, hyphens, digits and
// full-width forms in ASCII, and nothing invisible.
func Respell(text string) string { return strings.Map(respell, text) }

// respell returns the usual spelling of a character, or -1 for one that shows nothing.
func respell(r rune) rune {
	switch r {
	case '‐', '‑', '‒', '−':
		return '-'
	case '∕', '⁄':
		return '/'
	case '\u066a': // the Arabic percent sign, and its decimal and thousands separators
		return '%'
	case '\u066b':
		return '.'
	case '\u066c':
		return ','
	case '\u2800', '\u3164': // a Braille and a Hangul blank, which stand in for spaces where those are trimmed
		return ' '
	}
	switch {
	case unicode.IsSpace(r):
		return ' '
	case unicode.IsControl(r), unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return -1
	case unicode.IsDigit(r):
		// Unicode keeps each script's digits in a row, from zero.
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	}
	if narrow := width.LookupRune(r).Narrow(); 0 < narrow && narrow < utf8.RuneSelf {
		return narrow
	}
	return r
}
