package markdown

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Fold returns a key that is equal for texts that differ only in case, spacing, emphasis, emoji, quotation marks,
// dashes, colons or a final full stop. The key has no spaces, except one that keeps two numbers apart.
func Fold(s string) string {
	var key strings.Builder
	key.Grow(len(s))
	afterDigit, gap := false, false
	for _, r := range norm.NFKC.String(strings.TrimLeft(s, "# ")) {
		if !significant(r) {
			gap = gap || r == ' ' || r == ':' || unicode.Is(unicode.Dash, r)
			continue
		}
		digit := unicode.IsDigit(r)
		if gap && afterDigit && digit {
			key.WriteByte(' ')
		}
		afterDigit, gap = digit, false
		if r == 'ß' || r == 'ẞ' {
			key.WriteString("ss")
			continue
		}
		key.WriteRune(unicode.ToLower(unicode.ToUpper(r)))
	}
	return strings.TrimRight(key.String(), ".。")
}

func significant(r rune) bool {
	if r < 0x80 {
		return isAlphanumeric(byte(r)) || r > ' ' && r < 0x7f && !strings.ContainsRune("*_`~|:-'\"\\", r)
	}
	const keycap = '\u20e3'
	return unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark, unicode.Sc) && r != keycap && !unicode.Is(unicode.Variation_Selector, r) ||
		r == '≥' || r == '≤' || r == '≠'
}
