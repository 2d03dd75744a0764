package verdicts

import (
	"slices"
	"strings"

	"github.com/qaloop/qaloop/internal/markdown"
	"github.com/qaloop/qaloop/verdicts/internal/words"
)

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
