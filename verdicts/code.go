package verdicts

import (
	"slices"
	"strings"

	"github.com/qaloop/qaloop/internal/markdown"
)

// onlyCode returns the code that the text consists of, if it has nothing else.
func (r *reader) onlyCode() (markdown.Block, bool) {
	switch lines := r.page.Lines; {
	case len(lines) == 0 && len(r.page.Blocks) == 1:
		return r.page.Blocks[0], true
	case len(lines) == 1 && len(r.page.Blocks) == 0 && len(lines[0].Code) == 1 && lines[0].Code[0] == lines[0].Text:
		return markdown.Block{Line: lines[0].Number, Text: lines[0].Text}, true
	}
	return markdown.Block{}, false
}

// readCode looks into code, which holds no documents. The exception is a text that is nothing but a box or a return,
// which agents fence to keep the layout. A FAIL after a fence that was never closed is read too.
// Other documents that were plainly meant get a hint.
func (r *reader) readCode() {
	code, alone := r.onlyCode()
	if blocks, lines := r.page.Blocks, r.page.Lines; !alone {
		if len(blocks) == 0 || len(lines) > 0 && lines[len(lines)-1].Number > blocks[len(blocks)-1].Line {
			return
		}
		code = blocks[len(blocks)-1]
	}
	if !alone && !code.Unclosed && !strings.Contains(code.Text, "HANDOFF") && !strings.Contains(code.Text, "STATUS") {
		return
	}
	inner, err := newReader(strings.Repeat("\n", code.Line-1)+code.Text, r.options)
	if err != nil {
		return
	}
	inner.readLines()
	docs := inner.report.Documents
	other := slices.IndexFunc(docs, func(d Document) bool {
		return d.Kind != KindReturn && (d.Handoff == nil || d.Handoff.Shape != ShapeBox)
	})
	failed := slices.DeleteFunc(slices.Clone(docs), func(d Document) bool { return d.Kind != KindVerdict || d.Result != Fail })
	switch {
	case !alone && code.Unclosed && len(failed) > 0:
		r.report.Documents, r.secrets = append(r.report.Documents, failed...), append(r.secrets, inner.secrets...)
	case !alone && code.Unclosed && other >= 0:
		r.flag(code.Line, RuleNearMiss, "this %s follows a code fence that is never closed, so it is not read; close the fence above it", docs[other].Kind)
	case len(docs) == 0, !alone && other >= 0:
	case other >= 0:
		r.flag(code.Line, RuleNearMiss, "this %s is set as code, which is never read; post it again without the backticks or the indentation", docs[other].Kind)
	case alone:
		r.report, r.secrets = inner.report, append(r.secrets, inner.secrets...)
	default:
		r.flag(code.Line, RuleNearMiss, "this %s is set as code among other text, so it is not read; post it without the backticks, or in a comment of its own", docs[0].Kind)
	}
}
