// Package words splits plain text into words and marks, and finds phrases among them.
//
// Spellings that mean the same give the same tokens: NEEDS_WORK, needs-work and "Needs work" are one phrase,
// and every kind of dash, colon, arrow, tick and cross has one token.
package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The tokens that stand for several characters.
const (
	Dash   = "—"
	Arrow  = "→"
	Range  = ".."
	Tick   = "✓"
	Cross  = "✗"
	Symbol = "◇"
)

// A Token is a word in lower case, or a mark.
type Token struct {
	Text string
	// Start and End are its place in the text.
	Start, End int
	Word       bool
	// Upper marks a word in capitals.
	Upper bool
	// Disguised marks a word that only looks like Text, since it has letters of another script.
	Disguised bool
}

// Tokens are a text, or a part of one.
type Tokens []Token

// Split returns at most limit tokens from the start of text.
func Split(text string, limit int) Tokens {
	tokens := make(Tokens, 0, min(limit, len(text)/5+1))
	for i := 0; i < len(text) && len(tokens) < limit; {
		if text[i] == ' ' {
			i++
			continue
		}
		var token Token
		if end := wordEnd(text, i); end > i {
			token = word(text, i, end)
		} else {
			mark, size := markAt(text, i)
			token = Token{Text: mark, Start: i, End: i + size}
		}
		if i = token.End; token.Text != "" {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

func isAlphanumeric(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }

func wordEnd(text string, start int) int {
	for i := start; i < len(text); {
		if isAlphanumeric(text[i]) {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		apostrophe := (r == '\'' || r == '’') && i > start && i+size < len(text) && isAlphanumeric(text[i+size])
		if !apostrophe && (r < utf8.RuneSelf || r == 'ℹ' || !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mn, unicode.Mc)) {
			return i
		}
		i += size
	}
	return len(text)
}

var apostrophes = strings.NewReplacer("'", "", "’", "")

var lookAlikes = strings.NewReplacer(
	"а", "a", "в", "b", "с", "c", "ԁ", "d", "е", "e", "н", "h", "і", "i", "ј", "j", "к", "k", "м", "m", "о", "o", "р", "p", "ԛ", "q", "ѕ", "s", "т", "t", "х", "x",
	"α", "a", "β", "b", "ε", "e", "ι", "i", "κ", "k", "ν", "n", "ο", "o", "ρ", "p", "τ", "t", "ı", "i", "ӏ", "l",
)

func word(text string, start, end int) Token {
	raw := text[start:end]
	token := Token{Text: raw, Start: start, End: end, Word: true}
	if isLower(raw) {
		return token
	}
	token.Text = strings.ToLower(raw)
	token.Upper = token.Text != raw && !strings.ContainsFunc(raw, unicode.IsLower)
	if isPlain(raw) {
		return token
	}
	token.Text = apostrophes.Replace(token.Text)
	if latin := lookAlikes.Replace(strings.ToLower(norm.NFKC.String(token.Text))); latin != token.Text && isPlain(latin) {
		token.Text, token.Disguised = latin, true
	}
	return token
}

func isLower(word string) bool {
	for i := range len(word) {
		if c := word[i]; (c < 'a' || c > 'z') && (c < '0' || c > '9') {
			return false
		}
	}
	return true
}

func isPlain(word string) bool {
	for i := range len(word) {
		if !isAlphanumeric(word[i]) {
			return false
		}
	}
	return true
}

// markAt reads the mark at i. What only joins or decorates words gives no text.
func markAt(text string, i int) (mark string, size int) {
	r, size := utf8.DecodeRuneInString(text[i:])
	rest := text[i:]
	afterWord := i > 0 && isAlphanumeric(text[i-1])
	joins := afterWord && i+size < len(text) && isAlphanumeric(text[i+size])
	if r == ':' && !afterWord {
		if mark, size := shortcode(rest); size > 0 {
			return mark, size
		}
	}
	switch {
	case strings.HasPrefix(rest, "-->"):
		return Arrow, len("-->")
	case strings.HasPrefix(rest, "->"), strings.HasPrefix(rest, "=>"):
		return Arrow, len("->")
	case strings.HasPrefix(rest, ".."), strings.HasPrefix(rest, "--"), strings.HasPrefix(rest, "**"):
		return runMarks[r], len(rest) - len(strings.TrimLeft(rest, rest[:1]))
	case joins && strings.ContainsRune("-‐‑.", r), r == '*' && !afterWord, strings.ContainsRune("_`\"'“”‘’\\", r):
		return "", size
	case r == '-':
		return Dash, size
	case r < utf8.RuneSelf:
		return rest[:1], size
	}
	return wideMark(r), size
}

var runMarks = map[rune]string{'.': Range, '-': Dash}

func wideMark(r rune) string {
	for _, kind := range [...]struct{ runes, mark string }{
		{"→⇒➜➔➡⟶", Arrow}, {"✅✔✓☑🟢", Tick}, {"❌✗✘✖❎🔴⛔🚫", Cross}, {"꞉∶﹕︓", ":"}, {"…", Range}, {"。", "."}, {"、", ","},
		{"·•│", "|"}, {"❓❔", "?"}, {"【", "["}, {"】", "]"},
	} {
		if strings.ContainsRune(kind.runes, r) {
			return kind.mark
		}
	}
	if unicode.Is(unicode.Dash, r) {
		return Dash
	}
	return Symbol
}

// shortcode reads an emoji that is written as on GitHub, such as :x:.
func shortcode(text string) (mark string, size int) {
	const longest = 32
	name, _, closed := strings.Cut(text[1:min(len(text), longest)], ":")
	if !closed || name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_+1") != "" {
		return "", 0
	}
	switch size = len(name) + len("::"); name {
	case "white_check_mark", "heavy_check_mark", "green_circle":
		return Tick, size
	case "x", "red_circle", "no_entry", "no_entry_sign":
		return Cross, size
	}
	return Symbol, size
}

// At returns the text of token i, or "" if there is none.
func (t Tokens) At(i int) string {
	if i < 0 || i >= len(t) {
		return ""
	}
	return t[i].Text
}

// IsWord reports whether token i is a word.
func (t Tokens) IsWord(i int) bool { return i >= 0 && i < len(t) && t[i].Word }

// IsNumber reports whether token i is all digits.
func (t Tokens) IsNumber(i int) bool {
	return t.IsWord(i) && t[i].Text[0] <= '9' && strings.Trim(t[i].Text, "0123456789") == ""
}

// Is reports whether token i is one of these.
func (t Tokens) Is(i int, texts ...string) bool { return slices.Contains(texts, t.At(i)) }

// FromWord drops the marks before the first word.
func (t Tokens) FromWord() Tokens {
	for len(t) > 0 && !t[0].Word {
		t = t[1:]
	}
	return t
}

// Clause returns the words before the first mark.
func (t Tokens) Clause() Tokens {
	n := 0
	for t.IsWord(n) {
		n++
	}
	return t[:n]
}

// Key joins the words that stand outside parentheses.
func (t Tokens) Key() string {
	if len(t) == 1 && t[0].Word {
		return t[0].Text
	}
	var key strings.Builder
	depth := 0
	for _, token := range t {
		switch {
		case token.Text == "(":
			depth++
		case token.Text == ")":
			depth = max(0, depth-1)
		case token.Word && depth == 0:
			if key.Len() > 0 {
				key.WriteByte(' ')
			}
			key.WriteString(token.Text)
		}
	}
	return key.String()
}
