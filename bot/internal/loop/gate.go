package loop

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qaloop/qaloop/bot/internal/pull"
	"github.com/qaloop/qaloop/bot/internal/record"
	"github.com/qaloop/qaloop/verdicts"
)

// maxRows bounds the rows, faults and carried items that one gate adds to the record.
const maxRows = 40

const unnamedGate = "unnamed"

// phases is the pair of phase numbers by which gates replace one another.
func phases(gate *verdicts.Gate) string {
	if gate.From.Number == "" && gate.To.Number == "" {
		return ""
	}
	return clip(gate.From.Number+"-"+gate.To.Number, maxName)
}

func gateName(gate *record.Gate) string { return cmp.Or(gate.Phases, unnamedGate) }

// readGate records every trusted gate, even one that cannot pass: once posted, a gate is required.
func (e *evaluation) readGate(p *posting) {
	passes := p.Result == verdicts.Pass
	var commit pull.SHA
	var refusal string
	if !passes {
		commit = e.bindBlock(p)
	} else if p.current {
		if commit, refusal = e.judgePass(p); refusal != "" {
			e.refuse(p, refusal)
		}
	}

	update := func(entry *record.Entry) {
		entry.Gate, entry.Errors = describeGate(p), errorsOf(p)
		entry.Commit = cmp.Or(entry.Commit, commit)
		if !passes || refusal == "" && len(entry.Errors) == 0 && e.proven(entry, p) {
			e.standing[entry] = p
		}
	}
	e.keep(p, update, func(entry *record.Entry) {
		entry.Gate, entry.Errors, entry.Commit = describeGate(p), errorsOf(p), commit
	}, e.enter)
}

func describeGate(p *posting) *record.Gate {
	gate := &record.Gate{
		Phases:  phases(p.Gate),
		From:    clip(p.Gate.From.Name, maxName),
		To:      clip(p.Gate.To.Name, maxName),
		Passed:  p.Result == verdicts.Pass,
		Faults:  clipAll(p.Gate.Faults, maxRows, maxSentence),
		Carried: clipAll(p.Gate.CarriedForward, maxRows, maxSentence),
	}
	for _, criterion := range first(p.Gate.Criteria, maxRows) {
		evidence := criterion.Evidence
		if !strings.Contains(evidence, criterion.Value) {
			evidence = strings.TrimSuffix(criterion.Value+"; "+evidence, "; ")
		}
		gate.Rows = append(gate.Rows, record.Row{
			Name:       clip(criterion.Name, maxName),
			Threshold:  clip(criterion.Threshold, maxName),
			Evidence:   clip(evidence, maxName),
			Comparison: criterion.Comparison,
			Passed:     criterion.Result == verdicts.Pass,
		})
	}
	return gate
}

// failingGates returns, for each pair of phases, the latest failing gate that no passing one has replaced.
// A gate that names no phases is replaced by any.
func (e *evaluation) failingGates() []*record.Entry {
	var failing []*record.Entry
	for _, gate := range e.tally.gates {
		sound := gate.Gate.Passed && (!gate.Unproven || e.onHead(gate))
		replaced := sound || slices.ContainsFunc(e.tally.gates, func(other *record.Entry) bool {
			return other.Gate.Passed && e.standing[other] != nil &&
				(gate.Gate.Phases == "" || gate.Gate.Phases == other.Gate.Phases) && e.supersedes(other, gate)
		})
		if replaced {
			continue
		}
		if i := slices.IndexFunc(failing, samePhases(gate)); i < 0 {
			failing = append(failing, gate)
		} else if e.onHead(gate) || !e.onHead(failing[i]) {
			failing[i] = gate
		}
	}
	return failing
}

func samePhases(gate *record.Entry) func(*record.Entry) bool {
	return func(other *record.Entry) bool { return other.Gate.Phases == gate.Gate.Phases }
}

func (e *evaluation) gatePassesHead(gate *record.Entry) bool {
	return gate.Gate.Passed && e.coversHead(gate)
}

func (e *evaluation) gateReasons() []Reason {
	var reasons []Reason
	head := e.pr.Head.Short()
	for _, gate := range e.failingGates() {
		name := "The Phase Gate"
		if gate.Gate.Phases != "" {
			name += " " + gate.Gate.Phases
		}
		reason := Reason{
			State: pull.Failure, Cause: GateFailed, Source: gate.Source, Details: gate.Gate.Faults,
			Brief: name + " fails. Meet its criteria, then a reviewer posts it again.",
			Why:   fmt.Sprintf("%s fails on `%s`, as computed from its rows.", name, gate.Commit.Short()),
			Next: fmt.Sprintf("Meet its criteria; then a reviewer posts the gate again for the head. "+
				"If it was posted by mistake, a maintainer comments `/qa drop gate %s`.", gateName(gate.Gate)),
		}
		if !e.onHead(gate) {
			reason.State, reason.Cause = pull.Pending, GateAwaited
			reason.Brief = fmt.Sprintf("%s failed earlier. A reviewer must post it again for %s.", name, head)
		}
		reasons = append(reasons, reason)
	}
	answered := func(gate *record.Entry) bool {
		return e.gatePassesHead(gate) || len(gate.Disproved) > 0 && e.onHead(gate) && !e.restated(gate, true)
	}
	if len(reasons) > 0 || slices.ContainsFunc(e.tally.gates, answered) {
		return reasons
	}

	reason := Reason{
		State: pull.Pending, Cause: GateAwaited,
		Brief: fmt.Sprintf("Waiting for a Phase Gate on %s. A reviewer must post one that passes.", head),
		Next:  fmt.Sprintf("A reviewer posts a `## Phase Gate` for `%s`, with a row of Criterion, Threshold, Result and Evidence for each criterion.", head),
	}
	for _, criterion := range e.config.Gate.Criteria {
		reason.Details = append(reason.Details, strings.TrimSpace("It must hold "+quote(criterion.Name)+" "+criterion.Threshold))
	}
	switch gates := e.tally.gates; {
	case len(gates) > 0:
		reason.Why = "A Phase Gate was posted here, so the head needs a passing one, and none counts for it."
		reason.Next += fmt.Sprintf(" If it was posted by mistake, a maintainer comments `/qa drop gate %s`.", gateName(gates[len(gates)-1].Gate))
	case e.gateRequired():
		reason.Why = "`gate.required` asks for a Phase Gate on this pull request, and there is none."
	default:
		return nil
	}
	return []Reason{reason}
}

func (e *evaluation) gateRequired() bool {
	required := e.config.Gate.Required
	return required.Always || e.labelled(required.Labels) || e.onBranch(required.Branches) ||
		len(required.Paths) > 0 && e.mayTouch(required.Paths)
}

// gateViews picks one gate to show for each pair of phases: one that blocks, else one that counts, else the latest.
func (e *evaluation) gateViews() []Gate {
	shown := e.failingGates()
	for _, counting := range []bool{true, false} {
		for _, gate := range slices.Backward(e.tally.gates) {
			if gate.Gate.Passed && gate.Source.Place != "" && e.gatePassesHead(gate) == counting && !slices.ContainsFunc(shown, samePhases(gate)) {
				shown = append(shown, gate)
			}
		}
	}
	var views []Gate
	for _, gate := range shown {
		views = append(views, Gate{Entry: gate, Evidence: e.evidence[gate], Current: e.gatePassesHead(gate) || !gate.Gate.Passed && e.onHead(gate)})
	}
	return views
}
