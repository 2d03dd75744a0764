package words

import (
	"slices"
	"strings"
)

// A Set holds phrases.
type Set struct {
	// byInitial has the phrases by their first byte, which rules out most tokens more quickly than a hash would.
	byInitial *[256][][]string
}

func (s Set) candidates(first string) [][]string {
	if first == "" {
		return nil
	}
	return s.byInitial[first[0]]
}

// NewSet makes a set from lists of phrases, which commas separate.
func NewSet(lists ...string) Set {
	set := Set{new([256][][]string)}
	for phrase := range strings.SplitSeq(strings.Join(lists, ","), ",") {
		var texts []string
		for _, token := range Split(strings.TrimSpace(phrase), len(phrase)) {
			texts = append(texts, token.Text)
		}
		initial := texts[0][0]
		set.byInitial[initial] = append(set.byInitial[initial], texts)
	}
	return set
}

// Match returns the length of the longest phrase that t begins with, or 0.
func (s Set) Match(t Tokens) int {
	longest := 0
	for _, phrase := range s.candidates(t.At(0)) {
		if n := len(phrase); phrase[0] == t[0].Text && n > longest && n <= len(t) && slices.EqualFunc(phrase, t[:n], func(text string, token Token) bool { return text == token.Text }) {
			longest = n
		}
	}
	return longest
}

// Begins reports whether t begins with one of the phrases.
func (s Set) Begins(t Tokens) bool { return s.Match(t) > 0 }

// Index returns the place of the first phrase in t, or -1.
func (s Set) Index(t Tokens) int {
	for i := range t {
		if s.Begins(t[i:]) {
			return i
		}
	}
	return -1
}

// In reports whether one of the phrases is anywhere in t.
func (s Set) In(t Tokens) bool { return s.Index(t) >= 0 }

// Has reports whether key, as [Tokens.Key] gives it, is one of the phrases.
func (s Set) Has(key string) bool {
	return slices.ContainsFunc(s.candidates(key), func(phrase []string) bool {
		if !strings.HasPrefix(key, phrase[0]) {
			return false
		}
		rest := key
		for _, text := range phrase {
			var next string
			if next, rest, _ = strings.Cut(rest, " "); next != text {
				return false
			}
		}
		return rest == ""
	})
}
