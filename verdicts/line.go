package verdicts

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/qaloop/qaloop/internal/markdown"
	"github.com/qaloop/qaloop/internal/secret"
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
	if l.Cells != nil {
		if len(l.Cells) == 2 || len(l.Cells) > 2 && strings.Join(l.Cells[2:], "") == "" {
			l.label, l.value = words.Split(l.Cells[0], labelTokens).Key(), l.Cells[1]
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
		l.label = l.head[:end].Key()
	}
	return l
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

var bullets = strings.NewReplacer(" · ", " | ", " • ", " | ")

// joinedFields divides a line such as "Date: today | Commit: 9f3c2ab" into its fields.
func joinedFields(source *markdown.Line) []markdown.Line {
	if text := source.Text; source.LiteralPipe || strings.Count(text, ":") < 2 || !strings.Contains(text, "|") && !strings.Contains(text, "·") && !strings.Contains(text, "•") {
		return nil
	}
	parts := strings.Split(bullets.Replace(source.Text), " | ")
	if len(parts) < 2 || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(part, ": ") && !isTightField(part) }) {
		return nil
	}
	fields := make([]markdown.Line, len(parts))
	for i, part := range parts {
		fields[i] = *source
		fields[i].Text, fields[i].Bold, fields[i].Cells, fields[i].Linked = part, "", nil, nil
		if i > 0 {
			fields[i].Heading = 0
		}
	}
	return fields
}

var sidewaysLabels = words.NewSet("task, task id, attempt, commit, qa verdict, verdict, from, to, from phase, to phase")

// sidewaysFields turns a table of one row, whose header names fields, into those fields.
func sidewaysFields(lines []markdown.Line) []markdown.Line {
	if len(lines) < 2 || len(lines[0].Cells) < 2 || len(lines[0].Cells) != len(lines[1].Cells) || lines[0].Continues && !lines[0].Header ||
		len(lines) > 2 && lines[2].Cells != nil && lines[2].Continues {
		return nil
	}
	known := 0
	var fields []markdown.Line
	for i, name := range lines[0].Cells {
		if sidewaysLabels.Has(words.Split(name, labelTokens).Key()) {
			known++
		}
		field := lines[1]
		field.Cells = []string{name, lines[1].Cells[i]}
		field.Text, field.Bold, field.StartsInCode, field.Linked = strings.Join(field.Cells, " | "), "", false, nil
		fields = append(fields, field)
	}
	if known < 2 {
		return nil
	}
	return fields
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

var placeholderWords = words.NewSet("n, x, id, description, name, task, title, sha, commit, hash, criterion, criteria, threshold, evidence, agent, what, why, " +
	"reason, summary, result, verdict, status, number, path, file, your, insert, here, .., /, |")

// isPlaceholder reports whether a value is still the blank of a template, such as "[N] of 3" or "<task>".
func isPlaceholder(value string) bool {
	if value == "" {
		return false
	}
	if strings.HasPrefix(value, "${") || value[0] == '$' && len(value) > 1 && value == strings.ToUpper(value) && value[1] >= 'A' {
		return true
	}
	kind := strings.IndexByte("[<{", value[0])
	if kind < 0 {
		return false
	}
	inside, rest, closed := strings.Cut(value[1:], "]>}"[kind:kind+1])
	tokens := words.Split(inside, labelTokens)
	if after := words.Split(rest, 2); !closed || after.IsWord(0) && after.At(0) != "of" {
		return false
	}
	if kind == 0 {
		return placeholderWords.In(tokens) && (!slices.ContainsFunc(tokens, hasDigit) || strings.Contains(inside, " ") && !strings.ContainsAny(inside, "-#") && tokens.At(0) != "task")
	}
	return len(tokens.FromWord()) > 0 && !hasDigit(tokens.FromWord()[0]) || tokens.At(0) == words.Range
}

var nothing = []string{"", "none", "n/a", "na", "nil", "null", "no", "nothing", "tbd", "todo"}

func isMark(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// isNothing reports whether a value is blank, or says that there is nothing to say.
func isNothing(value string) bool {
	word := strings.TrimFunc(value, isMark)
	return isPlaceholder(value) || slices.ContainsFunc(nothing, func(n string) bool { return len(n) == len(word) && strings.EqualFold(n, word) })
}

// field returns the first current line with one of these labels, and its value, which may be on the next line.
func field(lines []*line, labels words.Set) (*line, string) {
	for i, l := range lines {
		if l.past || !labels.Has(l.label) || l.Header && columnOf(l.value) != otherColumn {
			continue
		}
		if l.value != "" {
			return l, l.value
		}
		if i+1 < len(lines) && l.Cells == nil && lines[i+1].label == "" && lines[i+1].Cells == nil && lines[i+1].Box == markdown.NoBox {
			return l, lines[i+1].Text
		}
	}
	return nil, ""
}

func fieldValue(lines []*line, labels words.Set) string {
	if _, value := field(lines, labels); !isPlaceholder(value) {
		return keep(value)
	}
	return ""
}

// entries returns what the parts with one of these labels hold: a value, list items, rows and paragraphs, each with the lines that go on with it.
func entries(lines []*line, labels words.Set) (all []string, found bool) {
	for i, l := range lines {
		if !labels.Has(l.label) || l.Header {
			continue
		}
		found = true
		texts := []string{l.value}
		for _, next := range body(lines, i) {
			switch last := len(texts) - 1; {
			case next.Header, next.isLeadIn() && !next.Item:
			case next.Continues && next.Cells == nil && !next.Item && len(texts[last]) < longestText:
				texts[last] = joinText(texts[last], next.Text)
			default:
				texts = append(texts, next.Text)
			}
		}
		for _, text := range texts {
			if !isNothing(text) {
				all = append(all, keep(text))
			}
		}
	}
	return all, found
}

// body returns the lines that belong to the heading or field at i. A repeat of its label ends it, so that no line is read twice.
func body(lines []*line, i int) []*line {
	owner, end := lines[i], i+1
	for ; end < len(lines) && owner.Cells == nil && lines[end].label != owner.label; end++ {
		l := lines[end]
		if owner.Heading > 0 {
			if l.Heading > 0 && l.Heading <= owner.Heading {
				break
			}
			continue
		}
		nested := l.Depth > owner.Depth && (!l.isField() || l.Depth > owner.Depth+1 || !l.Continues)
		adjoins := l.Continues && !l.isField() || owner.value == "" && (l.Cells != nil || end == i+1 && !l.isField() && l.Depth == owner.Depth && !l.Item)
		if l.Heading > 0 || !nested && !adjoins {
			break
		}
	}
	return lines[i+1 : end]
}

// isField reports whether the line surely begins a field: a short label, in bold or before a colon.
func (l *line) isField() bool {
	end := l.labelEnd
	return l.label != "" && l.Cells == nil && strings.Count(l.label, " ") < 3 && !l.StartsInCode &&
		(l.Bold != "" || l.head.At(end) == ":" && (l.value == "" || l.Text[l.head[end].End] == ' ' || isTightField(l.Text)))
}

// isTightField reports whether a text is a field with no space after its colon, as is usual with a full-width one.
// A capital tells "Carry:the handlers" from "See check:audit", and from an address or a line of a file.
func isTightField(text string) bool {
	label, value, _ := strings.Cut(text, ":")
	last := label[strings.LastIndexByte(label, ' ')+1:]
	return len(last) > 1 && 'A' <= last[0] && last[0] <= 'Z' && !strings.ContainsAny(label, "./") && value != "" && value[0] != ':' && value[0] != '/'
}

const longestText = 2000

// keep makes a text fit to be kept in a report: no secret, and a bounded length.
func keep(text string) string { return shorten(secret.Redact(strings.TrimSpace(text)), longestText) }

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}

// quote shows a part of the text in a message.
func quote(text string) string { return `"` + shorten(keep(text), 60) + `"` }
