package verdicts

import (
	"slices"
	"strings"

	"github.com/qaloop/qaloop/verdicts/internal/words"
)

// A column is what one column of a criteria table holds.
type column int

const (
	otherColumn column = iota
	nameColumn
	thresholdColumn
	valueColumn
	resultColumn
	evidenceColumn
)

const resultColumnNames = "result, results, status, verdict, outcome, pass fail, pass, passed, met, ok"

var (
	resultColumns = words.NewSet(resultColumnNames)
	columnNames   = indexed(map[column]string{
		nameColumn:      "criterion, criteria, check, metric, requirement, name, item, gate, test, description, field",
		thresholdColumn: "threshold, target, limit, required, expected, budget, goal, bar, slo",
		valueColumn:     "measured, measurement, actual, value, observed, current, achieved, score",
		resultColumn:    resultColumnNames,
		evidenceColumn:  "evidence, proof, notes, note, details, detail, source, link, comment, comments, reference",
	})
)

func columnOf(cell string) column {
	if len(cell) > 40 {
		return otherColumn
	}
	key := words.Split(cell, labelTokens).Key()
	if c, ok := columnNames[key]; ok {
		return c
	}
	// "Measured value" and "Pass threshold" are named by a word that says more than the other.
	first, second, _ := strings.Cut(key, " ")
	a, b := columnNames[first], columnNames[second]
	switch {
	case a == otherColumn || b == otherColumn:
		return otherColumn
	case a == nameColumn, b == thresholdColumn, b == nameColumn:
		return b
	}
	return a
}

const mostColumns = 64

// readColumns returns the columns of a criteria table, if the row is the header of one.
func readColumns(l *line) []column {
	if len(l.Cells) > mostColumns {
		return nil
	}
	columns := make([]column, len(l.Cells))
	known := 0
	for i, cell := range l.Cells {
		if columns[i] = columnOf(cell); columns[i] != otherColumn {
			known++
		}
		if o := verdictWords.read(words.Split(cell, 4)); isPlaceholder(cell) || o.result != "" && (!l.Header || columns[i] == otherColumn) && !o.loose {
			return nil
		}
	}
	if !slices.Contains(columns, thresholdColumn) && !slices.Contains(columns, resultColumn) || !l.Header && (known < 2 || 2*known <= len(columns)) {
		return nil
	}
	for i, cell := range l.Cells {
		if key := split(cell).Key(); !slices.Contains(columns, nameColumn) && columns[i] == otherColumn && key != "" && key != "id" && key != "no" {
			columns[i] = nameColumn
		}
	}
	return columns
}

// guessColumns is for a row with no header. It takes the protocol's order around the cell that holds a result.
func guessColumns(l *line) []column {
	columns := make([]column, len(l.Cells))
	order := []column{nameColumn, thresholdColumn, valueColumn}
	for i, cell := range l.Cells[:min(len(l.Cells), mostColumns)] {
		t := split(cell)
		switch {
		case i == 0 && len(t) <= 1 && t.IsNumber(0):
		case len(order) < 3 && (checkWords.read(t).result != "" || markOf(t) != ""):
			columns[i], order = resultColumn, nil
		case len(order) > 0:
			columns[i], order = order[0], order[1:]
		default:
			columns[i] = evidenceColumn
		}
	}
	return columns
}
