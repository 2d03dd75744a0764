package verdicts

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/qaloop/qaloop/verdicts/internal/words"
)

// notTask matches the parts of a subject that say which round, pull request or commit it is, not which task.
var notTask = regexp.MustCompile(`(?i)[(\[]?(\b(round|attempt|iteration|cycle|pr|pull request|mr)\b[ :#]*\d+( ?(of|/) ?\d+)?|(^|\s)#\d+\b|` +
	`(\b(at|commit|head|sha) |@ ?)[0-9a-f]{7,40}\b|^[0-9a-f]*\d[0-9a-f]{6,39}$|\b\d{4}-\d\d-\d\d\b|^\s*(final|re-?test|re-?check|re-?review|updated?|summary)\s*$)[)\]]?`)

func taskInSubject(subject string) string {
	if subject == "" {
		return ""
	}
	task := strings.Trim(notTask.ReplaceAllString(shorten(subject, longestText), ""), " :,—–-|·")
	if len(split(task).FromWord()) == 0 {
		return ""
	}
	return strings.Join(strings.Fields(task), " ")
}

var attemptLabels = words.NewSet("attempt, attempt number, attempt no, qa attempt, round, qa round, review round, iteration, attempts exhausted")

// readAttempt returns the attempt that a field states, or else one of the given lines.
func readAttempt(lines []*line, titles ...*line) int {
	if _, value := field(lines, attemptLabels); value != "" {
		t := split(value).FromWord()
		if counters.Begins(t) {
			t = t[1:].FromWord()
		}
		if n := attemptNumber(strings.TrimRight(t.At(0), "stndrh")); n > 0 && t.At(1) != words.Dash || n > 0 && !t.IsNumber(2) {
			return n
		}
	}
	for _, l := range titles {
		if n := attemptIn(split(l.Text)); n > 0 {
			return n
		}
	}
	for _, l := range lines {
		if !l.past && l.Cells == nil && l.value == "" && counters.Begins(l.head) && len(l.head) <= 5 && !hasMark(l.head, ":") && (l.Heading == 0 || l == lines[0]) {
			return attemptIn(l.head)
		}
	}
	return 0
}

// attemptIn finds "attempt 2" where it stands by itself, and not in a phrase such as "the round 1 findings".
func attemptIn(t words.Tokens) int {
	for i := range t {
		if !counters.Has(t.At(i)) {
			continue
		}
		number := i + 1
		if t.Is(number, "#", ":", "=") {
			number++
		}
		result, _ := verdictWords.phrase(t[max(0, i-1):i])
		alone := !t.IsWord(i-1) || result != "" || qaNouns.Has(t.At(i-1)) || t.At(i-1) == "qa" || t.At(i+1) == "="
		ends := !t.IsWord(number+1) || t.At(number+1) == "of" || t.At(number+1) == "qa" || t.At(number+2) == "="
		if n := attemptNumber(t.At(number)); n > 0 && alone && ends {
			return n
		}
	}
	return 0
}

func attemptNumber(text string) int {
	if n, err := strconv.Atoi(text); err == nil && n < 1000 {
		return n
	}
	return 0
}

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

// readCommit finds the commit under review. Fields and the given lines name it outright, and must agree.
// Failing those, the prose near the result does if it leaves no doubt.
func readCommit(lines []*line, titles ...*line) commit {
	var c commit
	name := func(l *line, hash string) {
		switch {
		case hash == "":
		case c.hash == "":
			c.hash = hash
		case !sameCommit(c.hash, hash):
			c.unclear = l
		}
	}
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
		name(l, hash)
	}
	for _, l := range titles {
		name(l, hashInTitle(split(l.Text)))
	}
	if c.hash == "" {
		c.hash = hashInProse(lines, titles[len(titles)-1])
	}
	return c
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
func hashInProse(lines []*line, result *line) string {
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
			} else if hash := hashAt(t, i); hash != "" && t.At(i+1) == words.Range && (rangeLabels.Has(l.label) || commitCues.In(t[:i])) {
				ranges = append(ranges, hash)
			} else if hash := cuedHash(t, i, commitCues); hash != "" {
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

var (
	costLabels = words.NewSet("cost, total cost, cost usd")
	dollars    = regexp.MustCompile(`(?i)^[~≈ ]*(?:(?:us)?\$|usd)? ?(\d{1,3}(?:,\d{3}){1,2}|\d{1,9})(?:[.,](\d+))? ?(?:usd|\$)?(?:$|[ ,;(]|\.$)`)
)

// readCost reads a field such as "Cost: $0.42", in millionths of a dollar.
func readCost(lines []*line) int64 {
	_, value := field(lines, costLabels)
	if value == "" {
		return 0
	}
	m := dollars.FindStringSubmatch(value)
	if m == nil || len(m[0]) < len(value) && !strings.Contains(m[0], "$") && !strings.Contains(strings.ToLower(m[0]), "usd") {
		return 0
	}
	whole, fraction := strings.ReplaceAll(m[1], ",", ""), m[2]
	if whole[0] == '0' && fraction == "" {
		whole, fraction, _ = strings.Cut(m[1], ",")
	}
	cost, err := strconv.ParseInt(whole+(fraction + "000000")[:6], 10, 64)
	if err != nil {
		return 0
	}
	return cost
}
