package verdicts

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/qaloop/qaloop/internal/markdown"
	"github.com/qaloop/qaloop/verdicts/internal/words"
)

// The most tokens that are read of a label, and of a whole line or cell.
const (
	labelTokens = 20
	lineTokens  = 240
)

// A line is a visible line, with what it says as a field.
type line struct {
	*markdown.Line
	// head is its first tokens.
	head words.Tokens
	// label is the key of a field, however that is written, or of a whole heading. value is the rest.
	label, value string
	// part is the part of a finding that the label names, and labelRank how surely it alone introduces a verdict.
	part      findingPart
	labelRank rank
	// section is the heading or lead-in that the line stands under, or nil.
	section *line
	// code is the code block that directly follows the line, if there is one.
	code string
	// claim is the kind of the document, other than a verdict, that the line is part of.
	claim Kind
	// labelEnd is the number of tokens in the label, or that of all in head if there is none.
	labelEnd int
	// past marks a line that retells an earlier round, or gives an example.
	past bool
	// retold says which lines are past in the section that this line opens.
	retold retelling
}

func split(text string) words.Tokens { return words.Split(text, lineTokens) }

func newLines(page markdown.Page) []*line {
	store := make([]line, 0, len(page.Lines))
	var heads words.Slab
	for i := 0; i < len(page.Lines); i++ {
		fields := sidewaysFields(page.Lines[i:])
		if fields != nil {
			i++
		} else if fields = joinedFields(&page.Lines[i]); fields == nil {
			fields = page.Lines[i : i+1]
		}
		for i := range fields {
			store = append(store, newLine(&fields[i], &heads))
		}
	}
	lines := make([]*line, len(store))
	for i := range store {
		lines[i] = &store[i]
	}
	for _, block := range page.Blocks {
		const fenceAndBlank = 3
		if i := firstFrom(lines, block.Line) - 1; i >= 0 && block.Line-lines[i].Number <= fenceAndBlank {
			lines[i].code = block.Text
		}
	}
	placeInSections(lines)
	return lines
}

// firstFrom returns the index of the first line with at least this number.
func firstFrom(lines []*line, number int) int {
	i, _ := slices.BinarySearchFunc(lines, number, func(l *line, number int) int { return cmp.Compare(l.Number, number) })
	return i
}

// withLinks returns the line with the addresses of its links, which evidence keeps.
func (l *line) withLinks() *markdown.Line {
	if l.Linked != nil {
		return l.Linked
	}
	return l.Line
}

// linkedValue is the field's value with the addresses of its links.
func (l *line) linkedValue() string {
	if value, ok := strings.CutPrefix(l.withLinks().Text, strings.TrimSuffix(l.Text, l.value)); ok {
		return value
	}
	return l.value
}

var camelCase = strings.NewReplacer("qaVerdict", "qa verdict", "qaCommit", "qa commit", "qaResult", "qa result", "qaStatus", "qa status", "QAVerdict", "QA verdict")

func newLine(source *markdown.Line, heads *words.Slab) line {
	l := line{Line: source}
	if len(l.Text) > 2 && strings.EqualFold(l.Text[:2], "qa") && (strings.Contains(l.Text, "qa") || strings.Contains(l.Text, "QAV")) {
		l.Text = camelCase.Replace(l.Text)
	}
	if l.Text[0] >= utf8.RuneSelf && l.Cells == nil {
		l.Text = cmp.Or(strings.Trim(l.Text, "│┃║ "), l.Text)
	}
	l.head = heads.Split(l.Text, labelTokens)
	l.labelEnd = l.findLabelEnd()
	if l.Shaped && l.leads() {
		l.Item, l.Depth, l.Box = false, 0, markdown.NoBox
	}
	if l.Cells != nil {
		if len(l.Cells) == 2 || len(l.Cells) > 2 && strings.Join(l.Cells[2:], "") == "" {
			l.setLabel(words.Split(l.Cells[0], labelTokens))
			l.value = l.Cells[1]
		}
		return l
	}
	end := l.labelEnd
	if end < len(l.head) {
		l.value = strings.TrimLeft(l.Text[l.head[end].Start:], ":꞉∶=—–- ")
		if l.head.Is(end, ":", "=") {
			l.value = strings.TrimSpace(l.Text[l.head[end].End:])
		}
	}
	if end < len(l.head) || l.isTitle() || l.Bold != "" && hasMark(l.head, "(") {
		l.setLabel(l.head[:end])
	}
	return l
}

var titleWords = words.NewSet("qa, quality assurance, phase gate, handoff")

// leads reports whether the line reads as a title, a lead-in or a result, and so as no item of a list.
// Behind an open box a pass is yet to be given.
func (l *line) leads() bool {
	if l.Box == markdown.Unticked && verdictWords.read(l.head[min(l.labelEnd+1, len(l.head)):]).result == Pass {
		return false
	}
	return titleWords.Begins(l.head) || plainLabels[l.head[:l.labelEnd].Key()] > rankDetail || strings.HasSuffix(l.Text, ":")
}

func (l *line) setLabel(t words.Tokens) {
	l.label = t.Key()
	l.part, l.labelRank = findingParts[l.label], plainLabels[l.label]
}

func (l *line) findLabelEnd() int {
	depth, first := 0, len(l.head)-len(l.head.FromWord())
	for i, t := range l.head {
		switch {
		case t.Text == "(":
			depth++
		case t.Text == ")":
			depth--
		case depth > 0 || i <= first:
		case t.Text == ":" && !strings.HasPrefix(l.Text[t.End:], "//"), t.Text == words.Dash, t.Text == "=",
			l.Bold != "" && int(t.Start) >= len(l.Bold):
			return i
		}
	}
	return len(l.head)
}

// unnumberedLabel is the label without the number of a section, as in "7. Verdict".
func (l *line) unnumberedLabel() string {
	return strings.TrimLeftFunc(l.label, func(r rune) bool { return r == ' ' || '0' <= r && r <= '9' })
}

// isTitle reports whether the line is a heading, or is set off like one.
func (l *line) isTitle() bool {
	return l.Heading > 0 || l.Summary || l.Bold != "" && !l.Item && l.Cells == nil && strings.TrimRight(l.Text, ": ") == strings.TrimRight(l.Bold, ": ")
}

// isLeadIn reports whether the line only introduces what follows it.
func (l *line) isLeadIn() bool {
	return l.Cells == nil && l.Box == markdown.NoBox && (strings.HasSuffix(l.Text, ":") || l.isTitle() && l.value == "")
}

// isEntry reports whether the line is part of a list or a table.
func (l *line) isEntry() bool { return l.Depth > 0 || l.Cells != nil }

// under reports whether the title of one of the sections around the line has one of these phrases.
func (l *line) under(phrases words.Set) bool {
	for s := l.section; s != nil; s = s.section {
		if phrases.In(s.head) {
			return true
		}
	}
	return false
}

// directlyUnder is under for the nearest section alone.
func (l *line) directlyUnder(phrases words.Set) bool {
	return l.section != nil && phrases.In(l.section.head)
}
