package verdicts

import (
	"slices"
	"strings"

	"github.com/qaloop/qaloop/verdicts/internal/words"
)

// A commit is what a document says of the commit under review.
type commit struct {
	hash string
	// unclear is a line that names it in a way that cannot be used.
	unclear *line
}

var (
	commitLabels = words.NewSet("commit, head, sha, commit sha, commit hash, commit id, head sha, head commit, pr head, qa commit, revision, candidate, candidate sha, " +
		"commit audited, commit reviewed, commit tested, commit under review, commit under test, reviewed commit, tested commit, verified commit, " +
		"reviewed head, tested head, head reviewed, reviewed sha, tested sha, reviewed at, tested at, verified at, current head, exact head")
	rangeLabels = words.NewSet("scope, range, diff, commits, reviewed, commit range")
	commitCues  = words.NewSet("commit, sha, at, @, against, qa of, review of, retest of, tested, reviewed, verified, checked, tested on, verified on, candidate")
	// elsewhere marks a commit that is not the one under review.
	elsewhere = words.NewSet(earlierPhrases, "base, main, master, merge, parent, introduced, since, from, was, were, before, fixed, broke, broken, regression, regressed, "+
		"reverted, added, run, content, image, digest, verdicts, round, failed")
)

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdef") == "" }

// isHash reports whether a word can be a commit. English words such as "defaced" are hexadecimal too, so it needs a digit.
func isHash(word string) bool {
	return len(word) >= 7 && len(word) <= 40 && isHex(word) && strings.ContainsAny(word, "0123456789")
}

// name takes a hash that a line gives outright. All such must agree.
func (c *commit) name(l *line, hash string) {
	switch {
	case hash == "":
	case c.hash == "":
		c.hash = hash
	case !sameCommit(c.hash, hash):
		c.unclear = l
	}
}

// commitField returns the commit that a field names.
func commitField(lines []*line) commit {
	var c commit
	for i, l := range lines {
		if l.past || !commitLabels.Has(l.label) || l.Depth > 1 || l.under(findingSections) {
			continue
		}
		_, value := field(lines[i:min(len(lines), i+2)], commitLabels)
		t := split(value).FromWord()
		hash := firstHash(t)
		if word := t.At(0); hash == "" && len(word) >= 4 && isHex(word) && !t.IsWord(1) && !strings.HasSuffix(l.label, " at") {
			if hash = word; len(word) < 7 || len(word) > 40 {
				hash, c.unclear = "", l
			}
		}
		c.name(l, hash)
	}
	return c
}

// readCommit finds the commit under review: in fields and the given lines, or else in the prose near the result.
// A text that does not pass often tells where the fault came in, and must not be filed under that commit, so it needs surer signs.
func readCommit(lines []*line, passes bool, titles ...*line) commit {
	c := commitField(lines)
	for _, l := range titles {
		if !hasHexRun(l.Text) {
			continue
		}
		t := split(l.Text)
		if !passes {
			t = beforeReason(t)
		}
		c.name(l, hashInTitle(t))
	}
	if c.hash == "" {
		c.hash = hashInProse(lines, titles[len(titles)-1], passes)
	}
	return c
}

var identityWords = words.NewSet("at, on, for, head, commit, sha, pr, round, attempt, of")

// beforeReason cuts a title where the words after its result stop saying what was reviewed.
func beforeReason(t words.Tokens) words.Tokens {
	i := 0
	for ; i < len(t); i++ {
		if _, n := verdictWords.phrase(t[i:]); n > 0 {
			i += n
			break
		}
	}
	for direct := true; i < len(t); i++ {
		switch {
		case isHash(t.At(i)):
			if !direct && t.IsWord(i+1) && !identityWords.Has(t.At(i+1)) { // "FAIL — commit 4be1f07 broke it"
				return t[:i]
			}
		case !t.IsWord(i):
			direct = direct && t.At(i) == "@"
		case !t.IsNumber(i) && !identityWords.Has(t.At(i)):
			return t[:i]
		}
	}
	return t
}

func sameCommit(a, b string) bool { return strings.HasPrefix(a, b) || strings.HasPrefix(b, a) }

// hashAt returns the hash at i, or the end of the range that begins there.
func hashAt(t words.Tokens, i int) string {
	if (t.At(i+1) == words.Range || t.At(i+1) == words.Arrow) && isHash(t.At(i+2)) {
		i += 2
	}
	if !isHash(t.At(i)) || t.At(i+1) == words.Range && t.IsWord(i+2) || t[i].Disguised {
		return ""
	}
	return t.At(i)
}

func firstHash(t words.Tokens) string {
	for i := range t {
		if hash := hashAt(t, i); hash != "" && !elsewhere.Has(t.At(i-1)) {
			return hash
		}
	}
	return ""
}

// cuedHash returns the hash at i if one of the cues comes just before it, and nothing marks it as some other commit.
func cuedHash(t words.Tokens, i int, cues words.Set) string {
	hash := hashAt(t, i)
	if hash == "" {
		return ""
	}
	cue := i
	for cue > 0 && t.Is(cue-1, ":", "=", "(", "/", "is") {
		cue--
	}
	clause := cue
	for clause > max(0, cue-5) && (t.IsWord(clause-1) || t.At(clause-1) == "@") {
		clause--
	}
	cued := cue > 0 && cues.Match(t[cue-1:cue]) == 1 || cue > 1 && cues.Match(t[cue-2:cue]) == 2
	isNumber := t.IsNumber(i) && t.At(cue-1) != "commit" && t.At(cue-1) != "head" && t.At(cue-1) != "sha"
	if !cued || isNumber || slices.ContainsFunc(t[clause:cue], func(w words.Token) bool { return w.Text != "round" && !w.Upper && elsewhere.Has(w.Text) }) ||
		t.At(i+1) == "is" && earlier.Has(t.At(i+2)) {
		return ""
	}
	return hash
}

var (
	headCues  = words.NewSet("head")
	titleCues = words.NewSet("head, commit, sha, at, @, on, for, —, verdict, qa", passPhrases, "fail, failed, rejected, blocked")
)

func hashInTitle(t words.Tokens) string {
	for i := range t {
		if hash := cuedHash(t, i, titleCues); hash != "" {
			return hash
		}
	}
	return ""
}

// hashInProse looks before the result, and after it as far as the next heading.
func hashInProse(lines []*line, result *line, passes bool) string {
	var heads, ranges, others []string
	for _, l := range lines {
		if l.Number > result.Number && l.Heading > 0 && !summaries.In(l.head) {
			break
		}
		if l.past || l.Box != 0 || l.Cells != nil && l.label == "" || !hasHexRun(l.Text) || l.under(findingSections) {
			continue
		}
		t := split(l.Text)
		for i := range t {
			if hash := cuedHash(t, i, headCues); hash != "" {
				heads = append(heads, hash)
			} else if hash := hashAt(t, i); hash != "" && t.At(i+1) == words.Range && (rangeLabels.Has(l.label) || passes && commitCues.In(t[:i])) {
				ranges = append(ranges, hash)
			} else if hash := cuedHash(t, i, commitCues); hash != "" && passes {
				others = append(others, hash)
			}
		}
	}
	for _, hashes := range [][]string{heads, ranges, others} {
		if len(hashes) == 0 {
			continue
		}
		if slices.ContainsFunc(hashes, func(hash string) bool { return !sameCommit(hash, hashes[0]) }) {
			return ""
		}
		return hashes[0]
	}
	return ""
}

func hasHexRun(text string) bool {
	run := 0
	for i := 0; i < len(text) && run < 7; i++ {
		if c := text[i]; '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'f' {
			run++
		} else {
			run = 0
		}
	}
	return run == 7
}
