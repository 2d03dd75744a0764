package verdicts

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/qaloop/qaloop/internal/markdown"
	"github.com/qaloop/qaloop/verdicts/internal/words"
)

// A gap is a part that a handoff lacks, with an example of it.
type gap struct {
	missing       bool
	name, example string
}

func onlyMissing(gaps ...gap) []gap {
	var missing []gap
	for _, g := range gaps {
		if g.missing {
			missing = append(missing, g)
		}
	}
	return missing
}

func missingFields(h *Handoff) []gap {
	return onlyMissing(
		gap{h.From == "", "From", "From: debug-detective"},
		gap{len(h.To) == 0, "To", "To: tdd-guide"},
		gap{h.Shape == ShapeBox && h.Why == "", "Why", "Why: the cause is found and needs a regression test"},
		gap{h.Shape == ShapeBox && h.Carry == "", "Carry", carryExample},
	)
}

const carryExample = "Carry: Submit() in web/login.go drops the error. Test that a wrong password returns 401."

func missingSections(lines []*line, h *Handoff) []gap {
	_, hasOut := entries(lines, outLabels)
	scoped := h.Shape == ShapeScoped
	return onlyMissing(
		gap{h.Shape == ShapeStandard && len(h.Criteria) == 0, "acceptance criteria", "Acceptance criteria: a wrong password shows an error"},
		gap{scoped && h.Carry == "", "goal", "Goal: lock an account after five wrong passwords"},
		gap{scoped && !hasOut, "Out scope", "Out: billing/, go.mod"},
		gap{scoped && h.Depth == 0, "nesting depth", "Nesting depth: 2/3"},
		gap{scoped && textOf(lines, expectedReturnLabels) == "", "expected return", "Expected return: status, files changed, tests run"},
	)
}

const defaultMaxNesting = 3

func (r *reader) checkHandoff(lines []*line, h *Handoff) {
	title := lines[0].Number
	at := func(labels words.Set) int {
		return lines[max(0, slices.IndexFunc(lines, func(l *line) bool { return labels.Has(l.label) }))].Number
	}
	for _, g := range missingFields(h) {
		r.flag(title, RuleHandoffIncomplete, "the handoff has no %s, so it starts no agent; add a line such as \"%s\"", g.name, g.example)
	}
	for _, g := range missingSections(lines, h) {
		r.flag(title, RuleSectionMissing, "the handoff has no %s; add a line such as \"%s\"", g.name, g.example)
	}
	if h.Shape == ShapeBox && h.Carry != "" && isVague(h.Carry, lines) {
		r.flag(at(carryLabels), RuleVagueCarry, "the Carry names no file, symbol, command or expected behaviour; write what the next agent needs, such as %q", carryExample)
	}
	if h.From != "" && slices.ContainsFunc(h.To, func(to string) bool { return sameAgent(to, h.From) }) {
		r.flag(at(toLabels), RuleSelfHandoff, "%s hands off to itself; finish the work, or name another agent", quote(h.From))
	}
	if limit := cmp.Or(r.options.MaxNesting, defaultMaxNesting); h.Depth > limit {
		r.flag(at(depthLabels), RuleDepthExceeded, "depth %d is past the limit of %d (handoffs.max_nesting); do the work without dispatching, or return BLOCKED", h.Depth, limit)
	}
	if number := r.pastedArtifact(lines); number > 0 {
		r.flag(number, RuleInlinedArtifact, "a diff, plan or file is pasted into the handoff; save it, and give its path, such as \"Spec: docs/specs/lockout.md\"")
	}
}

// checkOut says which parts of an Out no change is held to.
func (r *reader) checkOut(lines []*line, out scope) {
	if len(out.unheld) == 0 {
		return
	}
	at := slices.IndexFunc(lines, func(l *line) bool { return outLabels.Has(l.label) })
	r.flag(lines[at].Number, RuleSectionMissing, "changes are not held to %s in Out, which is a sentence, an exception or a part of a file; list whole files and folders, such as \"Out: billing/, go.mod\"",
		quote(strings.Join(out.unheld, "; ")))
}

func sameAgent(a, b string) bool { return a == b || markdown.Fold(a) == markdown.Fold(b) }

var (
	// specific matches a symbol, a call, a flag, a number or a quoted message. It lets text in other scripts pass unjudged.
	specific   = regexp.MustCompile(`[a-z][A-Z]|\w[_./]\w|\w/|\w\(|\s--?[a-z]|\d|"[^"]+"|[^\p{Latin}\PL]`)
	behaviours = words.NewSet("should, must, expect, expects, expected, returns, return, shows, show, throws, raises, fails, rejects, accepts, crashes, instead of, when, test that, " +
		"check that, verify that, ensure, go test, go build, npm, pnpm, yarn, pytest, cargo, make test, make build, git, docker, curl, mvn, gradle, makefile, dockerfile")
)

func isVague(carry string, lines []*line) bool {
	hasCode := slices.ContainsFunc(lines, func(l *line) bool {
		return len(l.Code) > 0 && !fromLabels.Has(l.label) && !toLabels.Has(l.label) && strings.Contains(carry, l.Code[0])
	})
	return !hasCode && !specific.MatchString(carry) && !behaviours.In(split(carry))
}

var (
	diffLine       = regexp.MustCompile(`(?m)^(diff --git |@@ -\d+(,\d+)? \+\d+)`)
	artifactLabels = words.NewSet("artifacts, artefacts")
)

// pastedArtifact returns the number of a line where a diff or a long block stands, or 0. A command or a short excerpt is welcome.
func (r *reader) pastedArtifact(lines []*line) int {
	const longBlock, longArtifact = 30, 10
	for _, block := range r.blocksIn(lines[0].Number, r.endOf(lines)) {
		length := strings.Count(block.Text, "\n") + 1
		above := lines[max(0, firstFrom(lines, block.Line)-1)]
		isArtifact := artifactLabels.Has(above.label) || above.under(artifactLabels)
		if length > longBlock || isArtifact && length > longArtifact || block.Language == "diff" || block.Language == "patch" || diffLine.MatchString(block.Text) {
			return block.Line
		}
	}
	for _, l := range lines {
		if strings.HasPrefix(l.Text, "diff --git ") {
			return l.Number
		}
	}
	return 0
}

const longestChain = 4

// checkChains follows the text's handoffs from one to the next.
func (r *reader) checkChains() {
	var path []string
	for _, doc := range r.report.Documents {
		h := doc.Handoff
		if h == nil || len(h.To) == 0 {
			continue
		}
		if len(path) == 0 || !sameAgent(path[len(path)-1], h.From) {
			path = []string{h.From}
		}
		before := len(path)
		planned := h.Sequence
		if len(planned) == 0 || len(h.To) == 1 && !sameAgent(h.To[0], planned[0]) {
			planned = slices.Concat(h.To[:1], planned)
		}
		path = append(path, planned...)
		// The sender of a plan is not one of its steps.
		if len(planned) > longestChain || before > 1 && before <= longestChain && len(path) > longestChain {
			r.flag(doc.Line, RuleChainTooLong, "this comment chains more than %d agents in sequence; split the task into smaller ones", longestChain)
		}
		r.checkChain(doc.Line, h, planned)
	}
}

func (r *reader) checkChain(number int, h *Handoff, planned []string) {
	i := slices.IndexFunc(chains, func(c Chain) bool { return c.Name == h.Chain })
	if i < 0 {
		agents := slices.Concat([]string{h.From}, h.To, h.Sequence)
		debugger := slices.IndexFunc(agents, func(a string) bool { return sameAgent(a, "debug-detective") })
		if debugger >= 0 && debugger < len(agents)-1 && len(h.Sequence) > 1 && !testWords.In(split(strings.Join(agents, " ")+" "+h.Why+" "+h.Carry)) {
			r.flag(number, RuleOffChain, "the chain fixes a bug and has no regression test; put tdd-guide after debug-detective")
		}
		return
	}
	chain := chains[i]
	hops := [][2]string{}
	for _, to := range h.To {
		hops = append(hops, [2]string{h.From, to})
	}
	for i := 1; i < len(planned); i++ {
		hops = append(hops, [2]string{planned[i-1], planned[i]})
	}
	for _, hop := range hops {
		if !chain.Allows(hop[0], hop[1]) {
			r.flag(number, RuleOffChain, "%s to %s leaves the chain %s, which is %s; follow it, or remove the Chain line", quote(hop[0]), quote(hop[1]), chain.Name, chain)
			return
		}
	}
}

var testWords = words.NewSet("tdd, test, tests, tester, testing, qa")
