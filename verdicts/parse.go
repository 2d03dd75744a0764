package verdicts

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/qaloop/qaloop/internal/markdown"
	"github.com/qaloop/qaloop/internal/secret"
	"github.com/qaloop/qaloop/verdicts/internal/words"
)

// Parse reads every document in a text. It never fails: what is wrong with a text is in the report's diagnostics.
//
// The text may be UTF-8, UTF-16 or Windows-1252. One that is binary or past a limit gives a [RuleRefused] error and no documents.
func Parse(text string, options Options) Report {
	r, err := newReader(text, options)
	if err != nil {
		r.flag(1, RuleRefused, "%v", err)
		return r.report
	}
	if r.read(); len(r.report.Documents) > 0 {
		for _, match := range r.secrets {
			r.flag(match.Line, RuleSecret, "this line holds a secret (%s); remove it from the text and from the text's edit history, and revoke it", match.Kind)
		}
	}
	slices.SortStableFunc(r.report.Documents, func(a, b Document) int { return cmp.Compare(a.Line, b.Line) })
	slices.SortStableFunc(r.report.Diagnostics, func(a, b Diagnostic) int { return cmp.Compare(a.Line, b.Line) })
	return r.report
}

// MayHoldDocument is false only if [Parse] would find no document and no diagnostic in the text, whatever labels
// and words the options gave. It lets a caller drop ordinary comments before it knows a repository's configuration.
func MayHoldDocument(text string) bool {
	r, err := newReader(text, Options{})
	if err != nil || r.mayHoldLabel() {
		return true
	}
	code, mayCount := r.onlyCode()
	if blocks := r.page.Blocks; len(blocks) > 0 && blocks[len(blocks)-1].Unclosed {
		code, mayCount = blocks[len(blocks)-1], true
	}
	if mayCount {
		if inner, err := newReader(code.Text, Options{}); err == nil && inner.mayHoldLabel() {
			return true
		}
	}
	r.read()
	return len(r.report.Documents)+len(r.report.Diagnostics) > 0
}

// mayHoldLabel reports whether some label or word in the options could make a line begin a document.
func (r *reader) mayHoldLabel() bool {
	for i, l := range r.lines {
		if l.isTitle() || r.readStatement(i).promises {
			return true
		}
		for _, end := range l.labelEnds() {
			said := split(l.after(end))
			below, _ := resultBelow(r.lines[i+1:])
			if verdictWords.read(said).result != "" || len(said.FromWord()) == 0 && below.result != "" {
				return true
			}
		}
	}
	return false
}

// A reader holds one text while its documents are read.
type reader struct {
	options Options
	// verdictLabels and gateLabels are those of the options, folded.
	verdictLabels, gateLabels []string

	page    markdown.Page
	lines   []*line
	secrets []secret.Match
	// statements has an entry for each line.
	statements []*statement
	report     Report
	// folded is room for the text that a digest is made of.
	folded []byte
	// sentences holds the tokens of sentences that are read as lines.
	sentences words.Slab
}

func newReader(text string, options Options) (*reader, error) {
	r := &reader{
		options: options, verdictLabels: foldLabels(options.VerdictLabels), gateLabels: foldLabels(options.GateLabels),
		report: Report{Documents: []Document{}, Diagnostics: []Diagnostic{}},
	}
	var err error
	if r.page, err = markdown.Read(text); err != nil {
		return r, err
	}
	if r.secrets = secret.Find(r.page.Source); r.secrets != nil {
		if r.page, err = markdown.Read(secret.Redact(r.page.Source)); err != nil {
			return r, err
		}
	}
	// Markup may have hidden a secret from the search of the source.
	for i := range r.page.Lines {
		l := &r.page.Lines[i]
		for _, match := range secret.Find(l.Text) {
			r.secrets = append(r.secrets, secret.Match{Kind: match.Kind, Line: l.Number})
		}
	}
	r.secrets = slices.Compact(r.secrets)
	r.lines = newLines(r.page)
	return r, nil
}

func foldLabels(labels []string) []string {
	var folded []string
	for _, label := range labels {
		if key := markdown.Fold(split(label).Key()); key != "" {
			folded = append(folded, key)
		}
	}
	return folded
}

func (r *reader) read() {
	r.readLines()
	r.readCode()
}

func (r *reader) readLines() {
	r.statements = make([]*statement, len(r.lines))
	silent := &statement{}
	for i := range r.lines {
		r.statements[i] = silent
		if s := r.readStatement(i); s.rank != 0 {
			r.statements[i] = new(s)
		}
	}
	r.dropQuoted()
	r.readDocuments()
	if r.options.AsGate && !slices.ContainsFunc(r.report.Documents, func(d Document) bool { return d.Kind == KindGate }) {
		if _, hasTable := readRows(r.lines); hasTable {
			r.readGate(r.lines)
		}
	}
	r.checkChains()
	r.readVerdicts()
}

// dropQuoted removes the lines that run on from a quote. GitHub shows them as part of it, but a FAIL there is the author's own.
func (r *reader) dropQuoted() {
	kept, own := 0, false
	for i, l := range r.lines {
		s := r.statements[i]
		if own = !l.Lazy || own && l.Continues || s.rank == rankQA && s.result == Fail; own {
			r.lines[kept], r.statements[kept] = l, s
			kept++
		} else if s.rank == rankQA && s.result == Pass {
			r.flag(l.Number, RuleNearMiss, "%s is part of the quote above it; put a blank line between them", quote(l.Text))
		}
	}
	r.lines, r.statements = r.lines[:kept], r.statements[:kept]
}

// add completes a document of these lines, and widens it to hold the diagnostics from index since on.
func (r *reader) add(doc Document, lines []*line, since int) {
	for _, d := range r.report.Diagnostics[since:] {
		doc.Line = min(doc.Line, d.Line)
	}
	doc.EndLine = max(doc.Line, r.endOf(lines))
	doc.Cost = readCost(lines)
	doc.Digest = r.digest(lines, r.blocksIn(doc.Line, doc.EndLine))
	r.report.Documents = append(r.report.Documents, doc)
}

func (r *reader) digest(lines []*line, blocks []markdown.Block) string {
	if r.folded == nil {
		r.folded = make([]byte, 0, len(r.page.Source))
	}
	folded := r.folded
	for _, l := range lines {
		folded = markdown.AppendFold(folded, l.Text)
	}
	for _, block := range blocks {
		folded = markdown.AppendFold(folded, block.Text)
	}
	sum := sha256.Sum256(folded)
	return hex.EncodeToString(sum[:12])
}

// push is append for long lists of large items. It doubles a full list, where append would add a quarter and so copy each item five times.
func push[T any](list []T, item T) []T {
	if len(list) == cap(list) {
		list = append(make([]T, 0, 2*len(list)+1), list...)
	}
	return append(list, item)
}

// endOf returns the number of the last of these lines, or of the code that follows them.
func (r *reader) endOf(lines []*line) int {
	end := lines[len(lines)-1].Number
	next := firstFrom(r.lines, end+1)
	limit := markdown.MaxBytes
	if next < len(r.lines) {
		limit = r.lines[next].Number
	}
	for _, block := range r.blocksIn(end, limit) {
		end = block.Line + strings.Count(block.Text, "\n")
	}
	return end
}

// blocksIn returns the code blocks that begin on the lines from first to last.
func (r *reader) blocksIn(first, last int) []markdown.Block {
	index := func(number int) int {
		i, _ := slices.BinarySearchFunc(r.page.Blocks, number, func(b markdown.Block, n int) int { return cmp.Compare(b.Line, n) })
		return i
	}
	return r.page.Blocks[index(first):index(last+1)]
}

// flag reports a fault at the level that the options give its rule.
func (r *reader) flag(line int, rule Rule, format string, args ...any) {
	if level := r.options.Level(rule); level != Off {
		r.report.Diagnostics = push(r.report.Diagnostics, Diagnostic{Line: line, Severity: level, Rule: rule, Message: fmt.Sprintf(format, args...)})
	}
}
