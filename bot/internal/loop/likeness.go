package loop

import (
	"slices"
	"strings"
	"unicode"
)

// alike is the share of their words that two phrasings of one thing are taken to have in common.
const alike = 0.6

// overlap is the share of their words that two texts have in common.
func overlap(a, b string) float64 {
	inA, inB := wordSet(a), wordSet(b)
	both := shared(inA, inB)
	return float64(both) / float64(max(1, len(inA)+len(inB)-both))
}

func shared(a, b map[string]bool) int {
	count := 0
	for word := range a {
		if b[word] {
			count++
		}
	}
	return count
}

var fillers = []string{
	"a", "an", "the", "is", "are", "was", "be", "of", "to", "in", "on", "and", "it", "with", "for", "still", "again", "should", "must", "that",
}

// wordSet holds the words of a text that carry its meaning, in lower case and without their English endings.
// Each Han character is a word.
func wordSet(text string) map[string]bool {
	words := map[string]bool{}
	for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if strings.ContainsFunc(word, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
			for _, r := range word {
				words[string(r)] = true
			}
		} else if !slices.Contains(fillers, word) {
			words[stem(word)] = true
		}
	}
	return words
}

func stem(word string) string {
	for _, ending := range []string{"s", "ing", "ed", "e"} {
		if root := strings.TrimSuffix(word, ending); len(root) >= 3 {
			word = root
		}
	}
	return word
}
