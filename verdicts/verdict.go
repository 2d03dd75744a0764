package verdicts

import (
	"slices"

	"github.com/qaloop/qaloop/internal/markdown"
	"github.com/qaloop/qaloop/verdicts/internal/words"
)

// readVerdicts reads the lines that no other document has claimed.
func (r *reader) readVerdicts() {
	drafts := mergeDrafts(r.draftVerdicts())
	first := len(r.report.Documents)
	r.report.Documents = slices.Grow(r.report.Documents, len(drafts))
	for _, d := range drafts {
		r.readVerdict(d)
	}
	r.rejectRivals(r.report.Documents[first:])
}

func (r *reader) readVerdict(d *draft) {
	tester, _ := field(d.lines, testerLabels)
	lead, others := d.decide()
	if lead.line == nil {
		r.explainSilence(d)
		return
	}
	if d.opener == nil && lead.word == "" && (tester == nil || lead.rank < rankVerdict) {
		if lead.promises && lead.result != "" && lead.result != Unreadable && !lead.loose {
			r.flag(lead.Number, RuleNearMiss, "%s is not read as a verdict, since nothing says that it is QA's; write \"QA Verdict: ...\", or add its label to verdicts.labels", quote(lead.Text))
		}
		return
	}
	d.checks = readChecks(d.lines)
	blank := d.placeholder()
	if blank != nil && (isPlaceholder(d.task) || d.task == "" && (lead.result != Fail || len(readFindings(d.lines, d.checks)) == 0)) {
		return
	}
	opener := lead.line
	if d.opener != nil {
		opener = d.opener
	}
	doc := Document{Kind: KindVerdict, Line: opener.Number, Word: lead.word, Role: fieldValue(d.lines, roleLabels), Attempt: readAttempt(d.lines, opener, lead.line)}
	if !isNothing(d.task) {
		doc.Task = keep(d.task)
	} else if d.task == "" {
		doc.Task = fieldValue(d.lines, taskLabels)
	}
	if !isNothing(d.taskID) {
		doc.TaskID = keep(d.taskID)
	}
	commit := readCommit(d.lines, lead.result == Pass || lead.result == Conditional, opener, lead.line)
	doc.Commit = commit.hash
	since := len(r.report.Diagnostics)
	doc.Result = r.judge(d, lead, others)
	if doc.Result == Pass && !r.confirmPass(d, commit, blank) {
		doc.Result = Unreadable
	}
	if doc.Result != Blocked {
		doc.Word = ""
	}
	r.addEvidence(&doc, d)
	r.add(doc, d.lines, since)
}

// decide returns the statement that gives the result, and the others that have one. The first has no line if there is none.
func (d *draft) decide() (lead statement, others []*statement) {
	var unknown, guess statement
	for _, s := range d.current() {
		switch {
		case s.template && s.rank >= rankVerdict && !d.hasFailure():
			return statement{}, nil
		case s.template, s.hint != "" && s.result == Pass, s.rank == rankDetail && s.result != Fail:
		case s.result == "":
			if s.promises && (unknown.line == nil || s.rank < rankQA && s.said != "") {
				unknown = *s
			}
		case s.loose:
			if s.result == Fail && guess.line == nil && (s.promises || s.rank < rankQA) {
				guess = *s
			} else if s.promises && unknown.line == nil {
				unknown, unknown.result = *s, ""
			}
		default:
			others = append(others, s)
			if s.rank > lead.rank || s.rank == lead.rank && worse(lead.result, s.result) != lead.result {
				lead = *s
			}
		}
	}
	switch {
	case guess.line != nil && (lead.line == nil || guess.rank < rankQA && guess.rank >= lead.rank):
		return guess, others
	case lead.line == nil, lead.result == Pass && unknown.rank < rankQA && unknown.rank >= lead.rank && unknown.said != "":
		return unknown, nil
	case lead.result == Unreadable && lead.rank < rankVerdict && unknown.line == nil && !slices.ContainsFunc(others, func(s *statement) bool { return s.result == Pass }):
		return statement{}, nil // "Status: in progress"
	}
	return lead, others
}

func (d *draft) hasFailure() bool {
	return slices.ContainsFunc(d.statements, func(s *statement) bool { return s.result == Fail && s.rank >= rankVerdict && !s.past })
}

var summaries = words.NewSet("qa, verdict, result, summary, conclusion, overall, decision, outcome, sign off, recommendation, status, final, overview, metadata, assessment")

// current returns the statements about this round. The result of one section among several is ranked as a detail.
func (d *draft) current() []*statement {
	all := make([]*statement, 0, len(d.statements))
	minor := 0
	for _, s := range d.statements {
		if s.rank < rankVerdict && s.said != "" {
			minor++
		}
	}
	for _, s := range d.statements {
		// A report may end with its verdict, beneath whatever section came last.
		closes := s.result == Fail && !s.isEntry() && s.Heading == 0 && s.Folded == 0 && d.opener != nil && (!d.decided || s.rank == rankOverall) && s.section != nil && s.section.Heading > 0
		if s.past && !closes {
			continue
		}
		if s.rank < rankVerdict && s.Heading == 0 && s.section != nil && s.section != d.opener && !s.directlyUnder(summaries) &&
			(minor > 1 || s.isEntry() || !s.isTitle() && s.line != d.lines[len(d.lines)-1]) {
			s = new(*s)
			s.rank = rankDetail
		}
		all = append(all, s)
	}
	return all
}

// explainSilence says why a line that looks like a verdict is not read as one.
func (r *reader) explainSilence(d *draft) {
	numbered := slices.DeleteFunc(slices.Clone(d.statements), func(s *statement) bool { return !s.template || !s.promises })
	if len(numbered) == 1 && verdictWords.read(split(numbered[0].said)).result == Fail {
		r.flag(numbered[0].Number, RuleNearMiss, "%s is read as a numbered section of a template; if it is a verdict, remove the number", quote(numbered[0].Text))
	}
	if i := slices.IndexFunc(d.statements, func(s *statement) bool { return s.past && s.rank == rankQA && s.result == Fail && !s.isEntry() }); i >= 0 {
		s := d.statements[i]
		r.flag(s.Number, RuleNearMiss, "%s is read as an earlier round or an example, because of the text above it; if it is a verdict, post it first in a comment", quote(s.Text))
	}
	for _, s := range d.current() {
		if s.result == Pass && s.hint != "" {
			r.flag(s.Number, RuleNearMiss, "%s is not read as a verdict, since %s; write \"QA Verdict: PASS\" on a line of its own, or add its label to verdicts.labels", quote(s.Text), s.hint)
			return
		}
		if s.result == Pass && s.rank == rankDetail && d.opener != nil {
			r.flag(s.Number, RuleNearMiss, "%s is about one part of the report; add \"QA Verdict: PASS\" or \"QA Verdict: FAIL\" for the whole", quote(s.Text))
			return
		}
	}
	if i := slices.IndexFunc(d.lines, hasUnknownLabel); i >= 0 {
		l := d.lines[i]
		r.flag(l.Number, RuleNearMiss, "%s is not read as a verdict, since its label is not known; write \"QA Verdict: ...\", or add its label to verdicts.labels", quote(l.Text))
	}
}

// judge returns the result that the statements give together.
func (r *reader) judge(d *draft, lead statement, others []*statement) Result {
	const fix = "write \"QA Verdict: PASS\" or \"QA Verdict: FAIL\""
	switch {
	case lead.result == "" && lead.said == "":
		r.flag(lead.Number, RuleUnknownResult, "the verdict has no result; %s", fix)
		return Unreadable
	case lead.result == "":
		r.flag(lead.Number, RuleUnknownResult, "%s is not a result, and none follows; %s", quote(lead.said), fix)
		return Unreadable
	case lead.result == Unreadable:
		r.flag(lead.Number, RuleUnknownResult, "%s cannot be counted, since %s; %s", quote(lead.Text), lead.doubt, fix)
		return Unreadable
	}
	result := lead.result
	for _, s := range others {
		opposed := lead.result == Pass && (s.result == Fail || s.result == Unreadable && s.rank >= rankVerdict) ||
			lead.result == Fail && s.result == Pass && s.rank == lead.rank && s.rank >= rankVerdict
		switch {
		case s.rank < rankVerdict && settled.In(split(s.said)):
		case opposed:
			r.flag(max(s.Number, lead.Number), RuleConflictingResults, "line %d says %s and line %d says %s; give one result for a task, or give each verdict its own Task",
				lead.Number, quote(lead.Text), s.Number, quote(s.Text))
			return Unreadable
		case lead.result == Pass && s.result != Unreadable:
			result = worse(result, s.result)
		}
	}
	if held, _ := entries(d.lines, conditionLabels); result == Pass && len(held) > 0 {
		return Conditional
	}
	return result
}

var conditionLabels = words.NewSet("condition, conditions, conditions for approval, conditions for merge, conditional on, required before merge, must fix, must fix before merge")

// confirmPass reports whether the rest of a verdict bears out its PASS.
func (r *reader) confirmPass(d *draft, commit commit, blank *line) bool {
	if blank != nil {
		r.flag(blank.Number, RuleUnfilled, "%s is still a placeholder; fill it in, or remove the line", quote(blank.Text))
		return false
	}
	if commit.unclear != nil {
		r.flag(commit.unclear.Number, RuleUnclearCommit, "%s leaves it unclear which commit passed; name one, with at least 7 digits", quote(commit.unclear.Text))
		return false
	}
	for _, c := range d.checks {
		if c.result == Unreadable {
			r.flag(c.Number, RuleUnmetCriterion, "the verdict is PASS, but %s is not verified; verify it, move it under \"Follow-ups\", or write BLOCKED", quote(c.Text))
			return false
		}
		if c.result == Fail {
			r.flag(c.Number, RuleUnmetCriterion, "the verdict is PASS, but %s is unticked or failing; verify it and tick it, move it under \"Follow-ups\", or write FAIL", quote(c.Text))
			return false
		}
	}
	if l := openCritical(d.lines); l != nil {
		r.flag(l.Number, RuleUnmetCriterion, "the verdict is PASS, but %s is a critical finding; mark it as fixed, or write FAIL", quote(l.Text))
		return false
	}
	return true
}

// placeholder returns a line of the verdict that was left as the template had it, or nil.
func (d *draft) placeholder() *line {
	identifies := func(label string) bool {
		return taskLabels.Has(label) || taskIDLabels.Has(label) || attemptLabels.Has(label) || commitLabels.Has(label)
	}
	for _, l := range d.lines {
		if !l.past && (l.value != "" && identifies(l.label) && isPlaceholder(l.value) || l.Box != markdown.NoBox && isPlaceholder(l.Text)) {
			return l
		}
	}
	return nil
}

func (r *reader) addEvidence(doc *Document, d *draft) {
	doc.Verified = readVerified(d.lines, d.checks, doc.Result == Fail)
	if doc.Result == Pass {
		if len(doc.Verified) == 0 && !r.hasEvidence(d.lines) {
			r.flag(doc.Line, RulePassWithoutEvidence, "the PASS shows no evidence; list what was checked, such as \"- [x] A wrong password shows an error — verified via login_test.go\"")
		}
		return
	}
	doc.Findings = readFindings(d.lines, d.checks)
	if doc.Result == Fail {
		r.checkFindings(doc.Findings)
	}
}

// rejectRivals makes a pass unreadable where the same text also fails its task, with another task between the two.
func (r *reader) rejectRivals(docs []Document) {
	if len(docs) < 2 {
		return
	}
	failed := map[string]int{}
	key := func(doc Document) string { return markdown.Fold(doc.TaskID) + "\n" + markdown.Fold(doc.Task) }
	for _, doc := range docs {
		if doc.Result != Pass {
			failed[key(doc)] = doc.Line
		}
	}
	for i, doc := range docs {
		if other, ok := failed[key(doc)]; ok && doc.Result == Pass {
			docs[i].Result = Unreadable
			r.flag(doc.Line, RuleConflictingResults, "this task passes here and does not on line %d; give one result for a task", other)
		}
	}
}
