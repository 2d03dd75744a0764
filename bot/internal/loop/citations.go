package loop

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/qaloop/qaloop/bot/internal/pull"
)

// A Proof is one piece of evidence, looked up.
type Proof struct {
	Outcome pull.Outcome
	// Text says what was cited and what was found.
	Text string
}

var (
	// With a space after the colon these are prose, as in "Manual check: fine".
	reference = regexp.MustCompile(`(?i)(?:^|[^\pL\pN_/.:-]|\s-|--)(check|file):(\S)`)
	// After these, "check:types" is the name of a script.
	scriptRunner = regexp.MustCompile(`(?i)\b(?:npm|pnpm|yarn|bun|make|task|rake|just|(?:npm|pnpm|yarn|bun|deno|turbo|nx|mise) run)\s+$`)
	quoted       = regexp.MustCompile(`^["“']([^"”']+)["”']`)
	lineSpan     = regexp.MustCompile(`(?::\d+(?:[-:]\d+)?|#L\d+(?:-L?\d+)?)$`)
	address      = regexp.MustCompile(`(?i)https?://[^\s<>()"]+`)

	checkRunLink = regexp.MustCompile(`^/(?:actions/runs/\d+/jobs?/|runs/|(?:pull/\d+|commit/\w+)/checks\?check_run_id=)(\d{1,18})\b`)
	runLink      = regexp.MustCompile(`^/actions/runs/(\d{1,18})\b`)
	fileLink     = regexp.MustCompile(`^/(?:blob|tree|raw)/([^?#]+)`)
	commitDigits = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
)

// lookUp returns a proof for each citation in a line of evidence. With none, the line is only claimed.
// tested is the commit that the document is about: under carry-over, its links stay good.
func (e *evaluation) lookUp(text string, tested pull.SHA) []Proof {
	var proofs []Proof
	for _, match := range reference.FindAllStringSubmatchIndex(text, maxCitations+1) {
		rest := text[match[4]:]
		switch {
		case scriptRunner.MatchString(text[max(0, match[2]-20):match[2]]):
		case strings.EqualFold(text[match[2]:match[3]], "check"):
			proof := e.proveCheck(e.citedCheck(rest), tested)
			if proofs = append(proofs, proof); proof.Outcome != pull.Succeeded {
				e.citeLongerNames(rest)
			}
		case !strings.HasPrefix(rest, "//"):
			proofs = append(proofs, e.proveFile(lineSpan.ReplaceAllString(citedWord(rest), "")))
		}
	}
	home := strings.TrimSuffix(e.pr.URL, "/pull/"+strconv.Itoa(e.pr.Ref.Number))
	for _, link := range address.FindAllString(text, -1) {
		if len(link) > len(home) && strings.EqualFold(link[:len(home)], home) && len(proofs) <= maxCitations {
			proofs = append(proofs, e.proveLink(strings.TrimRight(link[len(home):], ".,;:!"), tested)...)
		}
	}
	return proofs
}

// citedWord is the quoted text, or else the word, that rest starts with.
func citedWord(rest string) string {
	if match := quoted.FindStringSubmatch(rest); match != nil {
		return match[1]
	}
	word, _, _ := strings.Cut(rest, " ")
	return strings.TrimRight(word, `.,;:!)]"'”’`)
}

func (e *evaluation) checks() []pull.Check {
	if e.pr.Facts.Checks == nil {
		e.out.Needs.Checks = true
		return nil
	}
	return *e.pr.Facts.Checks
}

// citedCheck is the name that rest starts with. Names may hold spaces, so the longest that the head has wins.
func (e *evaluation) citedCheck(rest string) string {
	name := citedWord(rest)
	for _, check := range e.checks() {
		n := len(check.Name)
		if n > len(name) && n <= len(rest) && strings.EqualFold(rest[:n], check.Name) && citedWord("x"+rest[n:]) == "x" {
			name = check.Name
		}
	}
	// Among the jobs of a matrix, a bracket after the name picks one.
	if len(rest) > len(name) && strings.HasPrefix(rest[len(name):], " (") && slices.ContainsFunc(e.checks(), func(check pull.Check) bool {
		return strings.HasPrefix(strings.ToLower(check.Name), strings.ToLower(name)+" (")
	}) {
		if end := strings.Index(rest[len(name):], ")"); end >= 0 {
			return rest[:len(name)+end+1]
		}
	}
	return name
}

func (e *evaluation) cite(name string) {
	if name = clip(name, maxName); !slices.Contains(e.out.Cited, name) {
		e.out.Cited = append(e.out.Cited, name)
	}
}

// citeLongerNames allows for a check that has yet to start: it cannot be told where its name ends.
func (e *evaluation) citeLongerNames(rest string) {
	const mostWords = 8
	words := first(strings.Fields(rest), mostWords)
	for n := 2; n <= len(words); n++ {
		e.cite(strings.TrimRight(strings.Join(words[:n], " "), ".,;:!"))
	}
}

// badness orders outcomes, so that the worst of several can stand for them.
func badness(outcome pull.Outcome) int {
	return slices.Index([]pull.Outcome{pull.Succeeded, pull.Running, pull.Absent, pull.Unsuccessful}, outcome)
}

func (e *evaluation) proveCheck(name string, tested pull.SHA) Proof {
	found := pull.Check{Name: name, Commit: e.pr.Head, Outcome: pull.Absent}
	for _, check := range e.checks() {
		if strings.EqualFold(check.Name, name) && (found.Outcome == pull.Absent || badness(check.Outcome) > badness(found.Outcome)) {
			found = check
		}
	}
	proof := e.judgeCheck("check", found, tested)
	if found.Outcome == pull.Absent && tested != e.pr.Head {
		proof.Outcome = pull.Running // it ran before the rebase, and is expected again
	}
	return proof
}

func (e *evaluation) judgeCheck(kind string, check pull.Check, tested pull.SHA) Proof {
	name := fmt.Sprintf("%s `%s`", kind, noCode(clip(check.Name, maxName)))
	if check.Outcome != pull.Absent && check.Commit != e.pr.Head && check.Commit != tested {
		return Proof{pull.Unsuccessful, fmt.Sprintf("%s ran on `%s`, not on the head", name, check.Commit.Short())}
	}
	e.cite(check.Name)
	return Proof{check.Outcome, name + map[pull.Outcome]string{
		pull.Succeeded:    " succeeded",
		pull.Running:      " is still running",
		pull.Absent:       " has not run on the head",
		pull.Unsuccessful: " did not succeed",
	}[check.Outcome]}
}

func (e *evaluation) proveFile(file string) Proof {
	file = strings.TrimPrefix(path.Clean(file), "/")
	name := "file `" + noCode(clip(file, maxName)) + "`"
	inside := file != "" && file != "." && file != ".." && !strings.HasPrefix(file, "../")
	exists, known := e.pr.Facts.Paths[file]
	if inside && !known && !slices.Contains(e.out.Needs.Paths, file) {
		e.out.Needs.Paths = append(e.out.Needs.Paths, file)
	}
	if !exists {
		return Proof{pull.Absent, name + " does not exist at the head"}
	}
	return Proof{pull.Succeeded, name + " exists"}
}

// proveLink looks up a page of this repository, given by the part of its address after the name.
func (e *evaluation) proveLink(page string, tested pull.SHA) []Proof {
	if match := checkRunLink.FindStringSubmatch(page); match != nil {
		return []Proof{e.proveRun("check", match[1], false, tested)}
	}
	if match := runLink.FindStringSubmatch(page); match != nil {
		return []Proof{e.proveRun("run", match[1], true, tested)}
	}
	match := fileLink.FindStringSubmatch(page)
	if match == nil {
		return nil
	}
	target, err := url.PathUnescape(match[1])
	if err != nil {
		return nil
	}
	for _, branch := range []string{e.pr.HeadBranch, e.pr.BaseBranch, e.pr.DefaultBranch, "HEAD"} {
		if file, ok := strings.CutPrefix(strings.TrimPrefix(target, "refs/heads/"), branch+"/"); ok {
			return []Proof{e.proveFile(file)}
		}
	}
	ref, file, _ := strings.Cut(target, "/")
	switch {
	case file == "":
		return nil
	case commitDigits.MatchString(ref) && (strings.HasPrefix(string(e.pr.Head), ref) || strings.HasPrefix(string(tested), ref)):
		return []Proof{e.proveFile(file)}
	}
	return []Proof{{pull.Unsuccessful, fmt.Sprintf("the link to `%s` is to another commit than the head", noCode(clip(file, maxName)))}}
}

func (e *evaluation) proveRun(kind, digits string, workflow bool, tested pull.SHA) Proof {
	number, _ := strconv.ParseInt(digits, 10, 64)
	id := pull.RunID{Workflow: workflow, ID: number}
	check, known := e.pr.Facts.Runs[id]
	if !known && !slices.Contains(e.out.Needs.Runs, id) {
		e.out.Needs.Runs = append(e.out.Needs.Runs, id)
	}
	if !known || check.Outcome == pull.Absent {
		return Proof{pull.Absent, fmt.Sprintf("%s %s does not exist in this repository", kind, digits)}
	}
	check.Name = cmp.Or(check.Name, digits)
	return e.judgeCheck(kind, check, tested)
}
