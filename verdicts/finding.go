package verdicts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qaloop/qaloop/internal/markdown"
	"github.com/qaloop/qaloop/verdicts/internal/words"
)

type findingPart uint8

const (
	noPart findingPart = iota
	titlePart
	severityPart
	expectedPart
	actualPart
	fixPart
	filesPart
	// prosePart is a paragraph beneath the title, which stands for Actual until there is one.
	prosePart
	otherPart
)

var findingParts = indexed(map[findingPart]string{
	titlePart:    "description, title, summary, problem, issue, finding, defect, bug",
	severityPart: "severity, priority",
	expectedPart: "expected, expected behaviour, expected behavior, expected result",
	actualPart:   "actual, actual behaviour, actual behavior, actual result, observed, got",
	fixPart:      "fix, fix instruction, fix instructions, fix required, required fix, suggested fix, recommended fix, how to fix, remedy, remediation",
	filesPart:    "file, files, file to modify, files to modify, location, where, path, affected files, component",
	otherPart:    "evidence, impact, steps, steps to reproduce, repro, root cause, category, note, notes",
})

var impacts = indexed(map[Impact]string{
	Critical: "critical, blocker, showstopper, p0, s0, sev0",
	High:     "high, major, severe, serious, p1, s1, sev1",
	Medium:   "medium, moderate, med, normal, p2, s2, sev2",
	Low:      "low, minor, trivial, nit, cosmetic, p3, p4, s3, sev3",
})

// indexed turns lists of names, which commas separate, into a map from each name to its list's key.
func indexed[K comparable](lists map[K]string) map[string]K {
	index := map[string]K{}
	for key, names := range lists {
		for name := range strings.SplitSeq(names, ", ") {
			index[name] = key
		}
	}
	return index
}

var (
	findingSections = words.NewSet("issues, findings, defects, bugs, problems, failures, blockers, required fix, required fixes, required changes, must fix")
	findingNouns    = words.NewSet("issue, finding, defect, bug, problem, def, blocker")
	closedSections  = words.NewSet("fixed, resolved, closed, cleared, positive, no, non blocking, known")
)

// A findingReader gathers findings line by line.
type findingReader struct {
	findings []Finding
	// opener began the last finding, if that is still open, and part is the one that a further line goes on with.
	opener  *line
	part    findingPart
	inProse bool
	columns []findingPart
}

// readFindings lists a verdict's findings. Where it sets out none, its failing criteria stand for them.
func readFindings(lines []*line, checks []check) []Finding {
	var fr findingReader
	for _, l := range lines {
		if !l.past {
			fr.read(l)
		}
	}
	if len(fr.findings) == 0 {
		fr.readFailingChecks(lines, checks)
	}
	for i := range fr.findings {
		fr.findings[i].tidy()
	}
	return slices.DeleteFunc(fr.findings, func(f Finding) bool { return cmp.Or(f.Title, f.Expected, f.Actual, f.Fix) == "" && f.Files == nil })
}

func inFindings(l *line) bool {
	s := l.section
	return s != nil && findingSections.In(s.head[:s.labelEnd]) && !closedSections.In(s.head) && !isNumberedFinding(s)
}

// isNumberedFinding reports whether the line begins like "Issue 1" or "DEF-001".
func isNumberedFinding(l *line) bool {
	t := l.head.FromWord()
	if !findingNouns.Begins(t) || l.Cells != nil || l.Continues && l.Bold == "" && !l.isField() {
		return false
	}
	if t.At(1) == "#" {
		return t.IsNumber(2) && len(t.At(2)) < 3 && l.label != ""
	}
	return t.IsNumber(1) && (l.label != "" || len(t) == 2)
}

func (fr *findingReader) read(l *line) {
	part := l.part
	nested := fr.opener != nil && (l.Heading == 0 && (fr.opener.Heading > 0 || !fr.opener.Item && fr.part != noPart || l.Depth > fr.opener.Depth) || l.Heading > fr.opener.Heading && fr.opener.Heading > 0)
	switch {
	case isNumberedFinding(l):
		fr.open(l, l.Text)
	case l.Cells != nil && (part == noPart || l.Header || fr.columns != nil && l.Continues):
		fr.readRow(l)
	case part == titlePart && fr.opener == nil && !inFindings(l):
	case part != noPart && (l.Heading == 0 || nested):
		if fr.opener == nil && (part == expectedPart || part == actualPart || inFindings(l)) || fr.opener != nil && fr.repeats(part) && !nestedUnderHeading(fr.opener) {
			fr.open(l, "")
		}
		text := l.value
		if text == "" {
			text = strings.Join(strings.Fields(shorten(l.code, longestText)), " ")
		}
		fr.fill(part, text)
	case inFindings(l) && !nested && (l.Heading > 0 || l.Item && l.Box != markdown.Ticked || l.isTitle()) && !isNothing(l.Text) && !findingSections.Has(l.label) && l.labelRank == 0:
		fr.open(l, l.Text)
	case fr.opener == nil:
	case l.Heading > 0 && !nested, l.Depth == 0 && l.isLeadIn() && fr.opener.Heading == 0:
		fr.opener = nil
	case l.isField() && !l.Item:
		fr.part = otherPart
	case l.Continues || l.Depth > 0 && l.section != nil && l.section.part == fr.part && fr.part != noPart:
		fr.fill(fr.part, l.Text)
	case fr.part == noPart && !l.isLeadIn():
		fr.fill(prosePart, l.Text)
	}
}

func nestedUnderHeading(opener *line) bool {
	return opener.Heading > 0 && opener.part == noPart
}

// repeats reports whether the open finding has this part already, so that the line must begin another.
func (fr *findingReader) repeats(part findingPart) bool {
	return part == expectedPart && fr.findings[len(fr.findings)-1].Expected != ""
}

// takeSeverity takes a tag such as "[High]", "Severity: High" or "— minor:" out of a title.
func takeSeverity(title string) (Impact, string) {
	t := split(title)
	for i, token := range t {
		first, last := i, i
		if t.At(i-1) == ":" && t.At(i-2) == "severity" {
			first -= 2
		} else if t.IsWord(i-1) || t.IsWord(i+1) || impacts[token.Text] == "" {
			continue
		}
		if t.Is(first-1, "(", "[") && t.Is(last+1, ")", "]") {
			first, last = first-1, last+1
		} else if t.Is(last+1, ":", words.Dash) {
			last++
		}
		if impact := impacts[token.Text]; impact != "" && !t.Is(i-1, "/", "=") && !t.Is(i+1, "/") {
			return impact, strings.TrimRight(title[:t[first].Start], " —–-") + " " + strings.TrimSpace(title[t[last].End:])
		}
	}
	return "", title
}

func (fr *findingReader) open(l *line, title string) {
	f := Finding{Line: l.Number}
	// "Issue 1" says nothing, whereas "DEF-001" is a name that the next round may use.
	if t := l.head.FromWord(); title != "" && isNumberedFinding(l) && title[t[0].End] == ' ' {
		title = title[t[slices.IndexFunc(t, hasDigit)].End:]
	}
	f.Severity, title = takeSeverity(strings.TrimLeft(title, " :.—–-"))
	if f.Severity == "" && l.section != nil {
		f.Severity = impacts[l.section.head.FromWord().At(0)]
	}
	f.Title = strings.Trim(title, " :—–-")
	fr.findings, fr.opener, fr.part, fr.inProse = push(fr.findings, f), l, noPart, false
}

func (fr *findingReader) fill(part findingPart, text string) {
	if fr.opener == nil {
		return
	}
	f := &fr.findings[len(fr.findings)-1]
	extend := func(field *string) {
		if len(*field) < longestText && !isPlaceholder(text) {
			*field = joinText(*field, text)
		}
	}
	switch fr.part = part; part {
	case noPart, titlePart:
		extend(&f.Title)
	case severityPart:
		if impact := impacts[split(text).FromWord().At(0)]; impact != "" {
			f.Severity = impact
		}
	case expectedPart:
		extend(&f.Expected)
	case prosePart:
		extend(&f.Actual)
		fr.inProse = true
	case actualPart:
		if fr.inProse {
			f.Actual, fr.inProse = "", false
		}
		extend(&f.Actual)
	case fixPart:
		extend(&f.Fix)
	case filesPart:
		f.Files = append(f.Files, pathsIn(text, true)...)
	case otherPart:
	}
}

// readRow reads a table with a finding in each row.
func (fr *findingReader) readRow(l *line) {
	if l.Header || !l.Continues {
		fr.columns = nil
		for _, cell := range l.Cells {
			fr.columns = append(fr.columns, findingParts[words.Split(cell, labelTokens).Key()])
		}
		if !slices.Contains(fr.columns, severityPart) && !inFindings(l) || !slices.Contains(fr.columns, titlePart) && !slices.Contains(fr.columns, actualPart) {
			fr.columns = nil
		}
		return
	}
	if fr.columns == nil {
		return
	}
	fr.open(l, "")
	for i, cell := range l.Cells[:min(len(l.Cells), len(fr.columns))] {
		if fr.columns[i] != noPart {
			fr.fill(fr.columns[i], cell)
		}
	}
	fr.opener = nil
}

func (fr *findingReader) readFailingChecks(lines []*line, checks []check) {
	failing := map[*line]bool{}
	for _, c := range checks {
		if c.result == Fail && (c.isEntry() || c.Box != markdown.NoBox || c.head.At(0) == words.Cross) && !tallyOfFailures(c.line) && c.labelRank == 0 && !qaWords.Begins(c.head) {
			failing[c.line] = true
		}
	}
	fr.opener = nil
	for _, l := range lines {
		switch {
		case failing[l]:
			fr.open(l, l.Text)
		case fr.opener == nil || l.Cells != nil || !l.Continues && l.Depth <= fr.opener.Depth:
			fr.opener = nil
		case l.part != noPart:
			fr.fill(l.part, l.value)
		default:
			fr.fill(actualPart, l.Text)
		}
	}
}

func (f *Finding) tidy() {
	if isPlaceholder(f.Title) {
		f.Title = ""
	}
	f.Title, f.Expected, f.Actual, f.Fix = keep(f.Title), keep(f.Expected), keep(f.Actual), keep(f.Fix)
	if f.Files == nil {
		f.Files = slices.Concat(pathsIn(f.Title, false), pathsIn(f.Actual, false), pathsIn(f.Fix, false))
	}
	f.Files = unique(f.Files)
}

func (r *reader) checkFindings(findings []Finding) {
	// A long list of loose findings needs the advice only so often.
	const mostWarnings = 50
	since := len(r.report.Diagnostics)
	for _, f := range findings {
		if len(r.report.Diagnostics) == since+mostWarnings {
			return
		}
		var missing []string
		for _, part := range []struct {
			name    string
			present bool
		}{{"Severity", f.Severity != ""}, {"Expected", f.Expected != ""}, {"Actual", f.Actual != ""}, {"Fix", f.Fix != ""}, {"File", f.Files != nil}} {
			if !part.present {
				missing = append(missing, part.name)
			}
		}
		if missing != nil {
			r.flag(f.Line, RuleFindingIncomplete, "the finding has no %s; add a line such as \"- %s: ...\" beneath it", strings.Join(missing, ", "), missing[0])
		}
	}
}
