package loop

import (
	"fmt"
	"slices"

	"github.com/qaloop/qaloop/bot/internal/config"
	"github.com/qaloop/qaloop/bot/internal/pull"
	"github.com/qaloop/qaloop/bot/internal/record"
	"github.com/qaloop/qaloop/verdicts"
)

// maxErrors bounds the diagnostics that one document adds to the record.
const maxErrors = 5

// rules describes the reader's rules by name.
var rules = func() map[verdicts.Rule]verdicts.RuleInfo {
	byName := map[verdicts.Rule]verdicts.RuleInfo{}
	for _, info := range verdicts.Rules() {
		byName[info.Rule] = info
	}
	return byName
}()

// level is a rule's severity in this repository.
func (e *evaluation) level(rule verdicts.Rule) verdicts.Severity {
	if level, set := e.config.Rules[rule]; set {
		return level
	}
	return rules[rule].Default
}

func errorsOf(p *posting) []record.Error {
	var errs []record.Error
	for _, diagnostic := range p.diagnostics {
		// A failing gate's faults already say what its fixed rules do.
		explained := p.Kind == verdicts.KindGate && p.Result == verdicts.Fail && rules[diagnostic.Rule].Fixed
		if diagnostic.Severity == verdicts.Error && !explained && len(errs) < maxErrors {
			errs = append(errs, record.Error{Rule: diagnostic.Rule, Line: diagnostic.Line, Message: clip(diagnostic.Message, maxSentence)})
		}
	}
	return errs
}

func diagnosis(rule verdicts.Rule, line int, message string) string {
	return fmt.Sprintf("Line %d: %s (`%s`)", line, message, rule)
}

// ruleReasons blocks on the errors of documents that have been neither corrected nor replaced, and passes
// on their warnings. Fixed rules speak through a document's result instead.
func (e *evaluation) ruleReasons() []Reason {
	var reasons []Reason
	for i, entry := range e.record.Log {
		p := e.standing[entry]
		if len(entry.Errors) == 0 && (p == nil || !e.onHead(entry)) || e.retired(entry) || e.replaced(entry, e.record.Log[i+1:]) {
			continue
		}
		if p != nil && e.onHead(entry) {
			for _, diagnostic := range p.diagnostics {
				if diagnostic.Severity == verdicts.Warning {
					e.warn(entry, diagnosis(diagnostic.Rule, diagnostic.Line, diagnostic.Message))
				}
			}
		}
		var broken []record.Error
		for _, err := range entry.Errors {
			outlivesPush := err.Rule == verdicts.RuleSecret || entry.Verdict == nil && entry.Gate == nil
			if (outlivesPush || e.onHead(entry)) && !rules[err.Rule].Fixed && e.level(err.Rule) == verdicts.Error {
				broken = append(broken, err)
			}
		}
		if len(broken) > 0 {
			reasons = append(reasons, ruleBroken(entry, broken))
		}
	}
	return reasons
}

func ruleBroken(entry *record.Entry, broken []record.Error) Reason {
	reason := Reason{
		State: pull.Failure, Cause: RuleBroken, Source: entry.Source,
		Brief: fmt.Sprintf("A document breaks the rule %s. Its author must correct it or post it again.", broken[0].Rule),
		Why:   fmt.Sprintf("A document by %s breaks a rule.", who(entry.By)),
		Next:  "Its author edits it, or posts a corrected one. Deleting it is not enough.",
	}
	for _, err := range broken {
		reason.Details = append(reason.Details, diagnosis(err.Rule, err.Line, err.Message))
	}
	return reason
}

// retired reports whether a maintainer has dropped the task or gate that a document is about.
func (e *evaluation) retired(entry *record.Entry) bool {
	if entry.Gate != nil {
		return !slices.Contains(e.tally.gates, entry)
	}
	return entry.Verdict != nil && len(entry.Verdict.Tasks) > 0 && e.tally.task(entry.Verdict.Tasks[0]).dropped
}

// replaced reports whether a document's author has since posted another of its kind.
func (e *evaluation) replaced(entry *record.Entry, since []*record.Entry) bool {
	return slices.ContainsFunc(since, func(other *record.Entry) bool {
		switch {
		case entry.Verdict != nil && other.Verdict != nil:
			return e.sameReviewer(entry, other) && e.follows(other, entry)
		case entry.Gate != nil && other.Gate != nil:
			return entry.By.Is(other.By) && e.follows(other, entry)
		}
		return false
	})
}

// proposedConfigReasons validates the configuration that the pull request would put on the default branch.
func (e *evaluation) proposedConfigReasons() []Reason {
	if !e.pr.MayChangeConfig {
		return nil
	}
	proposed := e.pr.Facts.ProposedConfig
	if proposed == nil {
		e.out.Needs.ProposedConfig = true
		return nil
	}
	_, err := readConfig(*proposed)
	if err == nil || !e.mayTouch(config.Patterns{config.Path}) {
		return nil
	}
	return []Reason{{
		State: pull.Failure, Cause: RuleBroken, Details: configProblems(err),
		Brief: "This pull request would make " + config.Path + " invalid. Fix the file and push.",
		Why:   "This pull request would make " + config.Path + " invalid.",
		Next:  "Fix the file and push.",
	}}
}
