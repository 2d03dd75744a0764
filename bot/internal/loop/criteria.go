package loop

import (
	"slices"
	"strings"

	"github.com/qaloop/qaloop/bot/internal/record"
	"github.com/qaloop/qaloop/verdicts"
)

// acceptanceCriteria matches the agreed criteria to what the PASSes on the head say they verified.
func (e *evaluation) acceptanceCriteria() []Criterion {
	var verified []map[string]bool
	for _, pass := range e.passesOnHead() {
		for _, line := range e.standing[pass].Verified {
			verified = append(verified, wordSet(line))
		}
	}
	var criteria []Criterion
	for _, entry := range e.agreed(func(entry *record.Entry) bool { return len(entry.Handoff.Criteria) > 0 }) {
		for _, text := range entry.Handoff.Criteria {
			words := wordSet(text)
			criterion := Criterion{text, slices.ContainsFunc(verified, func(line map[string]bool) bool {
				return float64(shared(words, line)) >= alike*float64(len(words))
			})}
			if !slices.Contains(criteria, criterion) {
				criteria = append(criteria, criterion)
			}
		}
	}
	return criteria
}

func (e *evaluation) checkCriteria() {
	passes := e.passesOnHead()
	var uncovered []string
	for _, criterion := range e.acceptanceCriteria() {
		if !criterion.Covered {
			uncovered = append(uncovered, quote(clip(criterion.Text, maxName)))
		}
	}
	if len(passes) > 0 && len(uncovered) > 0 {
		e.flag(passes[len(passes)-1], misstep{verdicts.RuleUncoveredCriterion,
			"no PASS verifies " + strings.Join(first(uncovered, maxErrors), ", "), "a reviewer checks that, and lists it under Verified in the handoff's words"})
	}
}
