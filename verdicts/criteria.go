package verdicts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qaloop/qaloop/internal/markdown"
	"github.com/qaloop/qaloop/verdicts/internal/threshold"
	"github.com/qaloop/qaloop/verdicts/internal/words"
)

// A row is a criterion as it is written.
type row struct {
	Criterion
	results []string
}

func newRow(l *line, columns []column) row {
	r := row{Criterion: Criterion{Line: l.Number}}
	for i, cell := range l.Cells {
		c := evidenceColumn
		if i < len(columns) {
			c = columns[i]
		}
		switch {
		case c == nameColumn && (r.Name == "" || split(r.Name).IsNumber(0)):
			r.Name = keep(cell)
		case c == thresholdColumn && r.Threshold == "":
			r.Threshold = keep(cell)
		case c == valueColumn && r.Value == "":
			r.Value = keep(l.withLinks().Cells[i])
		case c == resultColumn:
			r.results = append(r.results, cell)
		case c == evidenceColumn && isBlank(r.Evidence):
			r.Evidence = keep(l.withLinks().Cells[i])
		}
		// A row that is out of step with its header must not hide a failure.
		if t := words.Split(cell, 3); c != resultColumn && c != nameColumn && len(t) > 0 && (t[0].Upper && failures.Begins(t) || t[0].Text == words.Cross) {
			r.results = append(r.results, cell)
		}
	}
	return r
}

// itemRow reads a criterion that is written as a list item, with its evidence after a dash or a colon.
func itemRow(l *line, result Result) row {
	r := row{Criterion: Criterion{Line: l.Number, Name: keep(l.Text)}, results: []string{string(result)}}
	if l.Box == markdown.Unticked {
		r.results = []string{"unticked"}
	}
	if l.value != "" {
		r.Name, r.Evidence = keep(strings.TrimRight(strings.TrimSuffix(l.Text, l.value), " :—–-=")), keep(l.linkedValue())
	}
	if at := strings.IndexAny(r.Name, "≥≤<>"); at > 0 {
		r.Name, r.Threshold = strings.TrimSpace(r.Name[:at]), r.Name[at:]
	}
	return r
}

var unmeasured = words.NewSet("not measured, not run, not tested, not assessed, not checked, not available, not yet, pending, tbd, tbc, todo, unknown, to be, to follow, no evidence, no data, skipped")

// isBlank reports whether a cell shows nothing: it is empty, a placeholder, a promise, or only the result again.
func isBlank(cell string) bool {
	t := split(cell).FromWord()
	return isNothing(cell) || unmeasured.Begins(t) || len(t) > 0 && verdictWords.pass.Match(t) == len(t.Clause()) && len(t[len(t.Clause()):].FromWord()) == 0
}

// measured returns the row's own measurement: its value, or else a result cell with a number in it.
func (r row) measured() string {
	if !isBlank(r.Value) || strings.EqualFold(r.Value, "none") || strings.EqualFold(r.Value, "no") {
		return r.Value
	}
	for _, cell := range r.results {
		if slices.ContainsFunc(split(cell), hasDigit) {
			return keep(cell)
		}
	}
	return ""
}

// compare holds the row against a threshold, and returns the text that it compared.
func (r row) compare(text string) (Comparison, string) {
	t, err := threshold.Parse(markdown.Respell(text))
	if err != nil {
		return NotCompared, ""
	}
	outcome, value := threshold.Uncertain, r.measured()
	if shown := cmp.Or(value, r.Evidence); t.WantsAll() && hasFailures(split(shown)) {
		return Missed, shown
	}
	switch {
	case value != "" && (value == r.Value || markOf(split(value)) == ""):
		outcome = t.Compare(value)
	case value != "":
		outcome = t.CompareProse(strings.TrimLeftFunc(value, func(c rune) bool { return !strings.ContainsRune("0123456789(:—+-<>~", c) }), r.Name)
	}
	if outcome == threshold.Uncertain && value != r.Value || value == "" {
		outcome, value = t.CompareProse(r.Evidence, r.Name), r.Evidence
	}
	return comparisons[outcome], value
}

var comparisons = map[threshold.Outcome]Comparison{threshold.Uncertain: NotCompared, threshold.Met: Met, threshold.Missed: Missed}

// judge computes the row's result. It returns the reason for a failure, with its fix.
func (r *row) judge() (fault string) {
	var compared string
	r.Comparison, compared = r.compare(r.Threshold)
	r.Result = Fail
	stated := false
	for _, cell := range r.results {
		t := split(cell)
		switch o := checkWords.read(t); {
		case o.result == Pass || o.result == "" && !o.template && markOf(t) == Pass && !qualifiers.In(t):
			stated = true
		case o.result == "" && slices.ContainsFunc(t, hasDigit) && !failures.In(t) && !hasMark(t, words.Cross):
			// A value in the Result column.
			stated = stated || hasMark(t, words.Tick) || checkWords.read(t[len(t)-1:]).result == Pass || t.At(len(t)-1) == ")" && checkWords.read(t[max(0, len(t)-2):]).result == Pass
		case o.doubt == lookAlikes:
			return fmt.Sprintf("%s is marked %s, which does not count, since %s; type it again", quote(r.Name), quote(cell), o.doubt)
		case isNothing(cell) && o.result == "" && len(t.FromWord()) == 0:
			return fmt.Sprintf("%s has no result; measure it, and write PASS or FAIL", quote(r.Name))
		default:
			return fmt.Sprintf("%s is marked %s; meet it, and post the gate again", quote(r.Name), quote(cell))
		}
	}
	switch {
	case r.Comparison == Missed:
		return fmt.Sprintf("%s misses its threshold %s with %s; meet it, and post the gate again", quote(r.Name), quote(r.Threshold), quoteValue(compared, r.Threshold))
	case r.measured() == "" && isBlank(r.Evidence):
		return fmt.Sprintf("%s has no evidence; add a measured value or a link", quote(r.Name))
	case !stated && r.Comparison != Met:
		return fmt.Sprintf("%s has no result, and its value cannot be compared; write PASS or FAIL in a Result column", quote(r.Name))
	}
	r.Result = Pass
	return ""
}

// quoteValue shows a value that misses a threshold, and says how a number in either was read if that is open to doubt.
func quoteValue(value, limit string) string {
	if written, read := threshold.Doubtful(value + "; " + limit); written != "" {
		return fmt.Sprintf("%s (%s is read as %s)", quote(value), written, read)
	}
	return quote(value)
}

// Validate reports whether values can be compared with the requirement's threshold. It need not have one.
func (r Requirement) Validate() error {
	if r.Threshold == "" {
		return nil
	}
	if _, err := threshold.Parse(markdown.Respell(r.Threshold)); err != nil {
		return fmt.Errorf("threshold %s cannot be compared: %w", quote(r.Threshold), err)
	}
	return nil
}

// hold holds the rows to a requirement, and fails those that miss it.
func (r Requirement) hold(rows []row, gateLine int) []fault {
	var faults []fault
	found, name := false, markdown.Fold(r.Name)
	for i := range rows {
		row := &rows[i]
		if short, _, _ := strings.Cut(row.Name, " ("); markdown.Fold(row.Name) != name && markdown.Fold(short) != name {
			continue
		}
		if found = true; r.Threshold == "" {
			continue
		}
		switch comparison, value := row.compare(r.Threshold); comparison {
		case Met:
			continue
		case Missed:
			row.Comparison = Missed
			faults = append(faults, fault{row.Line, fmt.Sprintf("%s misses the threshold %s of gate.criteria with %s; meet it, and post the gate again", quote(row.Name), quote(r.Threshold), quoteValue(value, r.Threshold))})
		case NotCompared:
			faults = append(faults, fault{row.Line, fmt.Sprintf("%s has no value that can be compared with the threshold %s of gate.criteria; give one number, with its unit, in a Measured column", quote(row.Name), quote(r.Threshold))})
		}
		row.Result = Fail
	}
	if !found {
		return []fault{{gateLine, fmt.Sprintf("%s is required by gate.criteria and is missing; add a row with that name", quote(r.Name))}}
	}
	return faults
}
