package verdicts

import "github.com/qaloop/qaloop/verdicts/internal/words"

var (
	shownAsProof   = words.NewSet("verified, verification, evidence, what was verified, what was tested, what i checked, checked, tested, functional verification")
	evidenceFields = words.NewSet("evidence, proof, verification")
)

// readVerified lists what a verdict says it checked and found good, each item with the lines that go on with it.
// The checks are in the order of the lines. In a FAIL, evidence is that of the findings.
func readVerified(lines []*line, checks []check, failed bool) []string {
	var verified []string
	var last *line // the line that began the last item, while that is open
	for _, l := range lines {
		var result Result
		if len(checks) > 0 && checks[0].line == l {
			result, checks = checks[0].result, checks[1:]
		}
		text := ""
		switch {
		case l.past, result != "" && result != Pass, failed && l.Box == 0 && (retellsWork(l) || inFindings(l)):
		case result == Pass, l.Item && !l.isLeadIn() && l.section != nil && shownAsProof.Has(l.section.label):
			text = l.withLinks().Text
		case last != nil && goesOn(last, l):
			if end := &verified[len(verified)-1]; len(*end) < longestText {
				*end = keep(joinText(*end, l.withLinks().Text))
			}
			continue
		case l.label == "verified" || !failed && evidenceFields.Has(l.label) && !l.Header:
			if !isNothing(l.value) {
				text = l.linkedValue()
			}
		case !failed && l.section != nil && evidenceFields.Has(l.section.label) && isProof(l):
			text = l.withLinks().Text
		}
		if last = nil; text != "" {
			verified, last = push(verified, keep(text)), l
		}
	}
	return verified
}

// goesOn reports whether l is the wrapped rest of an item, or is nested in it.
func goesOn(item, l *line) bool {
	if item.Cells != nil || l.Cells != nil || l.Heading > 0 {
		return false
	}
	if l.Item {
		return item.Item && l.Depth > item.Depth
	}
	return item.Item && l.Depth >= item.Depth || l.Continues && !l.isField()
}

// isProof reports whether a line beneath a title such as "Evidence" is some, and not a title or a field of the verdict.
func isProof(l *line) bool {
	return !l.Header && !l.isTitle() && !l.isLeadIn() && !l.isField() && !isNothing(l.Text) && !qaWords.Begins(l.head)
}

// hasEvidence reports whether the lines show some work, short of a list of criteria.
func (r *reader) hasEvidence(lines []*line) bool {
	proof, _ := entries(lines, shownAsProof)
	tests, _ := entries(lines, testLabels)
	return len(proof)+len(tests) > 0 || len(r.blocksIn(lines[0].Number, r.endOf(lines))) > 0
}
