package verdicts

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/qaloop/qaloop/internal/markdown"
	"github.com/qaloop/qaloop/verdicts/internal/words"
)

var (
	phaseGateTitles = words.NewSet("phase gate, phasegate")
	criteriaTitles  = words.NewSet("gate criteria")
	criteriaWords   = words.NewSet("criteria, criterion, checks, checklist, gate")
	fromPhaseLabels = words.NewSet("from, from phase, current phase")
	toPhaseLabels   = words.NewSet("to, to phase, next phase")
	statedLabels    = words.NewSet("result, gate result, phase gate result, status, gate status, verdict, gate verdict, decision, gate decision, outcome, gate, " +
		"overall, overall result, overall status, final result, final decision, final verdict, recommendation")
	keeperLabels  = words.NewSet("reviewer, qa agent, gate keeper, gate keepers, gatekeeper, reviewed by")
	carriedLabels = words.NewSet("carried forward, carry forward, documents carried forward, risks carried forward, key constraints for next phase, constraints carried forward")
	agentSections = words.NewSet("next phase agents, agent activation, next agents")
	afterGate     = words.NewSet("carried forward, carry forward, next phase, next steps, next agents, agent activation, risks, follow up, follow ups")
)

// isGateTitle reports whether the line begins a gate, and whether it only heads the criteria.
func (r *reader) isGateTitle(l *line) (is, criteriaOnly bool) {
	if l.past || l.isEntry() || l.StartsInCode && l.Heading == 0 {
		return false, false
	}
	t := l.head
	if !l.isTitle() {
		return phaseGateTitles.Has(l.label) || phaseGateTitles.Match(t) == len(t) && len(t) > 0, false
	}
	at := slices.IndexFunc(t, func(t words.Token) bool { return t.Text == "phase" })
	switch {
	case earlier.Begins(t.FromWord()), qaWords.In(t) && t.At(qaWords.Index(t)+1) == "verdict":
		return false, false
	case criteriaTitles.In(t):
		return true, true
	case phaseGateTitles.In(t), at >= 0 && t.IsNumber(at+1) && t.At(at+2) == "gate":
		return true, false
	}
	return len(r.gateLabels) > 0 && slices.ContainsFunc(r.gateLabels, func(label string) bool { return strings.Contains(markdown.Fold(t.Key()), label) }), false
}

// A fault is one reason why a gate fails.
type fault struct {
	line int
	text string
}

// readGate reports whether the lines, of which the first is the title, are a gate.
func (r *reader) readGate(lines []*line) bool {
	title := lines[0]
	rows, hasTable := readRows(lines)
	gate := &Gate{Criteria: []Criterion{}, NextAgents: readNextAgents(lines)}
	gate.From, gate.To = readPhases(lines)
	gate.CarriedForward, _ = entries(lines, carriedLabels)
	stated := readStated(lines)
	gate.Stated = stated.result
	switch {
	case len(rows) > 0 && !slices.ContainsFunc(rows, func(r row) bool { return !isPlaceholder(r.Name) }), !hasTable && stated.template:
		return true // a template, whose lines are nothing else either
	case !hasTable && len(rows) == 0 && gate.Stated == "" && gate.From.Name+gate.To.Name == "":
		if title.isTitle() && (phaseGateTitles.Has(title.label) || criteriaTitles.Has(title.label)) {
			r.flag(title.Number, RuleNearMiss, "%s is not read as a gate, since it has no criteria; add a table with the columns Criterion, Threshold, Result and Evidence", quote(title.Text))
		}
		return false
	}
	since := len(r.report.Diagnostics)
	faults := r.gateFaults(title, rows, stated)
	commit := readCommit(lines, len(faults) == 0, title)
	if commit.unclear != nil {
		faults = append(faults, fault{commit.unclear.Number, quote(commit.unclear.Text) + " leaves it unclear which commit the gate is for; name one, with at least 7 digits"})
	}
	doc := Document{Kind: KindGate, Line: title.Number, Result: Pass, Gate: gate, Commit: commit.hash, Role: fieldValue(lines, keeperLabels)}
	gate.Criteria = slices.Grow(gate.Criteria, len(rows))
	for _, row := range rows {
		gate.Criteria = append(gate.Criteria, row.Criterion)
	}
	for _, f := range faults {
		doc.Result, gate.Faults = Fail, append(gate.Faults, f.text)
		if gate.Stated == "" || gate.Stated == Pass || gate.Stated == Unreadable {
			r.flag(f.line, RuleGateUnmet, "the gate fails: %s", f.text)
		}
	}
	r.checkPhases(title, gate)
	r.add(doc, lines, since)
	return true
}

func (r *reader) gateFaults(title *line, rows []row, stated statement) []fault {
	var faults []fault
	if len(rows) == 0 {
		faults = append(faults, fault{title.Number, "it has no criteria; add a table with the columns Criterion, Threshold, Result and Evidence"})
	}
	for i := range rows {
		if text := rows[i].judge(); text != "" {
			faults = append(faults, fault{rows[i].Line, text})
		}
	}
	for _, requirement := range r.options.Criteria {
		faults = append(faults, requirement.hold(rows, title.Number)...)
	}
	if stated.doubt == lookAlikes {
		faults = append(faults, fault{stated.Number, fmt.Sprintf("its own result %s does not count, since %s; type it again", quote(stated.said), stated.doubt)})
	} else if stated.result != "" && stated.result != Pass {
		faults = append(faults, fault{stated.Number, fmt.Sprintf("its own result is %s; post it again as PASSED when every criterion is met", quote(stated.said))})
	}
	return faults
}

// readStated returns the worst result that a gate gives itself.
func readStated(lines []*line) statement {
	var worst statement
	for i, l := range lines {
		s := statement{line: l, said: l.value}
		switch label := l.unnumberedLabel(); {
		case l.past, l.Header && readColumns(l) != nil, l.under(afterGate) && l.isEntry():
			continue
		case statedLabels.Has(label):
			if s.said == "" && i+1 < len(lines) && lines[i+1].Cells == nil {
				s.said = lines[i+1].Text
			}
			s.outcome = checkWords.read(split(s.said))
			if decides := strings.HasSuffix(label, "result") || strings.HasPrefix(label, "gate "); s.result == "" && decides && l.value != "" && markOf(split(s.said)) != Pass {
				s.result = Unreadable
			}
		case i == 0 || l.isTitle() && criteriaWords.In(l.head):
			s.said, s.outcome = l.Text, resultInTitle(l.head)
		case l.isTitle():
			if s.said, s.outcome = l.Text, verdictWords.read(l.head); s.loose || s.result == Pass || len(l.head.FromWord().Clause()) > 2 || !l.head.FromWord().IsWord(0) || !l.head.FromWord()[0].Upper {
				continue
			}
		}
		if worse(worst.result, s.result) != worst.result {
			worst = s
		}
	}
	return worst
}

// resultInTitle finds a result after a separator in a title, or directly after the word "gate".
func resultInTitle(t words.Tokens) outcome {
	var found outcome
	for i := 1; i < len(t); i++ {
		if o := verdictWords.read(t[i:]); (!t[i-1].Word || t[i-1].Text == "gate") && !o.loose && worse(found.result, o.result) != found.result {
			found = o
		}
	}
	return found
}

// readRows lists the criteria in a gate's tables and checklists.
func readRows(lines []*line) (rows []row, hasTable bool) {
	var columns []column
	for _, l := range lines {
		listed := l.directlyUnder(criteriaWords)
		if l.isTitle() {
			columns = nil
		}
		if l.past || l.isAfterGate(lines[0]) {
			continue
		}
		if l.Cells == nil {
			if result := itemResult(l); l.Item && !statedLabels.Has(l.label) && (result == Fail && !l.isAside() || result == Pass && listed) {
				rows = push(rows, itemRow(l, result))
			}
			continue
		}
		header := readColumns(l)
		switch isField := l.label != "" && (statedLabels.Has(l.label) || fromPhaseLabels.Has(l.label) || toPhaseLabels.Has(l.label) || commitLabels.Has(l.label)); {
		case header != nil:
			columns, hasTable = header, true
		case isField:
		case l.Header && rowResult(l, nil) == "":
			columns = nil
		case columns != nil && (l.Continues || len(l.Cells) == len(columns)):
			rows = push(rows, newRow(l, columns))
		case listed && len(l.Cells) > 2 && (l.directlyUnder(criteriaTitles) || slices.Contains(guessColumns(l), resultColumn)), rowResult(l, nil) == Fail:
			rows = push(rows, newRow(l, guessColumns(l)))
		}
	}
	return rows, hasTable
}

// isAfterGate reports whether the line is about the next phase, and so is no criterion.
func (l *line) isAfterGate(title *line) bool {
	for s := l.section; s != nil && s.Number > title.Number; s = s.section {
		if criteriaWords.In(s.head) {
			return false
		}
		if afterGate.In(s.head) {
			return true
		}
	}
	return false
}

var (
	phaseNumber = regexp.MustCompile(`(?i)(?:^|\bphase ?#?|^p)(\d{1,6}(?:\.\d{1,6})?)\b`)
	transition  = regexp.MustCompile(`(?i)\b(phase \d[^→>]*?) ?(?:→|->|\bto\b) ?((?:phase )?\d[^:(]*)`)
)

func readPhases(lines []*line) (from, to Phase) {
	from.Name, to.Name = fieldValue(lines, fromPhaseLabels), fieldValue(lines, toPhaseLabels)
	if title := lines[0].Text; from.Name+to.Name == "" && strings.ContainsFunc(title, unicode.IsDigit) {
		if m := transition.FindStringSubmatch(shorten(title, longestText)); m != nil {
			from.Name, to.Name = keep(m[1]), keep(m[2])
		}
	}
	for _, phase := range []*Phase{&from, &to} {
		if m := phaseNumber.FindStringSubmatch(phase.Name); m != nil {
			phase.Number = m[1]
		}
	}
	return from, to
}

func (r *reader) checkPhases(title *line, gate *Gate) {
	from, fromErr := strconv.Atoi(gate.From.Number)
	to, toErr := strconv.Atoi(gate.To.Number)
	if fromErr == nil && toErr == nil && to != from+1 {
		r.flag(title.Number, RulePhaseSkipped, "the gate goes from phase %d to phase %d; a gate leads to the next phase, %d", from, to, from+1)
	}
}

func readNextAgents(lines []*line) []NextAgent {
	var agents []NextAgent
	name, role, priority := 0, 1, 2
	for _, l := range lines {
		if !l.directlyUnder(agentSections) || l.Cells == nil && !l.Item {
			continue
		}
		cells := l.Cells
		if cells == nil {
			cells = strings.FieldsFunc(strings.ReplaceAll(l.Text, " - ", "—"), func(c rune) bool { return strings.ContainsRune("—–:()", c) })
		}
		index := func(names ...string) int {
			return slices.IndexFunc(cells, func(cell string) bool { return slices.Contains(names, strings.ToLower(cell)) })
		}
		if at := index("agent", "name"); at >= 0 || l.Header {
			name, role, priority = max(at, 0), index("role", "task"), index("priority", "when")
			continue
		}
		cell := func(i int) string {
			if i < 0 || i >= len(cells) {
				return ""
			}
			return keep(cells[i])
		}
		if !isNothing(cell(name)) {
			agents = append(agents, NextAgent{Name: cell(name), Role: cell(role), Priority: cell(priority)})
		}
	}
	return agents
}
