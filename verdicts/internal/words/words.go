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

// A Token is a word in lower case, or a mark.
type Token struct {
	Text string
	// Start and End are its place in the text.
	Start, End int32
	Word       bool
	// Upper marks a word in capitals.
	Upper bool
	// Disguised marks a word that only looks like Text, since it has letters of another script.
	Disguised bool
	sketch    uint8
}

// Tokens are a text, or a part of one.
type Tokens []Token

// Split returns at most limit tokens from the start of text.
// It is small enough to be inlined, so that the tokens of a short text stay on the caller's stack.
func Split(text string, limit int) Tokens { return Append(make(Tokens, 0, 12), text, limit) }

// Append adds at most limit tokens from the start of text.
func Append(tokens Tokens, text string, limit int) Tokens {
	limit += len(tokens)
	for i := 0; i < len(text) && len(tokens) < limit; {
		if text[i] == ' ' {
			i++
			continue
		}
		var token Token
		end, has := wordEnd(text, i)
		switch {
		case end == i:
			mark, size := markAt(text, i)
			token.Text, end = mark, i+size
		case has&exotic != 0:
			token = exoticWord(text[i:end])
		case has&capital != 0:
			token.Text, token.Word, token.Upper = strings.ToLower(text[i:end]), true, has&small == 0
		default:
			token.Text, token.Word = text[i:end], true
		}
		if token.Text != "" {
			token.Start, token.End, token.sketch = int32(i), int32(end), sketchOf(token.Text) //nolint:gosec // A text has at most 1 MiB.
			tokens = append(tokens, token)
		}
		i = end
	}
	return tokens
}

// A class is a set of the kinds of character that words are made of.
type class uint8

const (
	small class = 1 << iota
	capital
	digit
	// exotic is an apostrophe, or anything beyond ASCII.
	exotic
	// unspaced is a script that sets no space between its words and a Latin one, as in "FAILです".
	unspaced
)

// firstUnspaced begins Thai, the first of those scripts.
const firstUnspaced = '\u0e00'

var classes = func() (of [256]class) {
	for c := byte('a'); c <= 'z'; c++ {
		of[c], of[c-'a'+'A'] = small, capital
	}
	for c := '0'; c <= '9'; c++ {
		of[c] = digit
	}
	return of
}()

func isAlphanumeric(c byte) bool { return classes[c] != 0 }

// wordEnd returns the end of the word at start, and what it is made of.
func wordEnd(text string, start int) (end int, has class) {
	for end = start; end < len(text); {
		c := text[end]
		if isAlphanumeric(c) && has&unspaced == 0 {
			end, has = end+1, has|classes[c]
			continue
		}
		if c < utf8.RuneSelf && c != '\'' {
			break
		}
		r, size := utf8.DecodeRuneInString(text[end:])
		apostrophe := (r == '\'' || r == '’') && end > start && end+size < len(text) && isAlphanumeric(text[end+size])
		if !apostrophe && (r < utf8.RuneSelf || r == 'ℹ' || !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mn, unicode.Mc)) {
			break
		}
		if r >= firstUnspaced && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai) {
			if end > start && isAlphanumeric(text[end-1]) {
				break
			}
			has |= unspaced
		}
		end, has = end+size, has|exotic
	}
	return end, has
}

var apostrophes = strings.NewReplacer("'", "", "’", "")

var lookAlikes = strings.NewReplacer(
	"а", "a", "в", "b", "с", "c", "ԁ", "d", "е", "e", "н", "h", "і", "i", "ј", "j", "к", "k", "м", "m", "о", "o", "р", "p", "ԛ", "q", "ѕ", "s", "т", "t", "х", "x",
	"α", "a", "β", "b", "ε", "e", "ι", "i", "κ", "k", "ν", "n", "ο", "o", "ρ", "p", "τ", "t", "ı", "i", "ӏ", "l",
)

func exoticWord(raw string) Token {
	token := Token{Text: strings.ToLower(raw), Word: true}
	token.Upper = token.Text != raw && !strings.ContainsFunc(raw, unicode.IsLower)
	token.Text = apostrophes.Replace(token.Text)
	if latin := lookAlikes.Replace(strings.ToLower(norm.NFKC.String(token.Text))); latin != token.Text && isPlain(latin) {
		token.Text, token.Disguised = latin, true
	}
	return token
}

func isPlain(word string) bool {
	for i := range len(word) {
		if !isAlphanumeric(word[i]) {
			return false
		}
	}
	return true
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
	key := make([]byte, 0, 64)
	depth := 0
	for _, token := range t {
		switch {
		case token.Text == "(":
			depth++
		case token.Text == ")":
			depth = max(0, depth-1)
		case token.Word && depth == 0:
			if len(key) > 0 {
				key = append(key, ' ')
			}
			key = append(key, token.Text...)
		}
	}
	return string(key)
}

// A Slab keeps the tokens of many texts in few allocations. The zero value is ready to use.
type Slab struct {
	free Tokens
	size int
}

// Split is like the function [Split], for tokens that are kept.
func (s *Slab) Split(text string, limit int) Tokens {
	const largest = 1024
	if cap(s.free) < limit {
		s.size = max(limit, min(2*s.size, largest))
		s.free = make(Tokens, 0, s.size)
	}
	tokens := Append(s.free, text, limit)
	s.free = tokens[len(tokens):]
	return slices.Clip(tokens)
}
