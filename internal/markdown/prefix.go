package markdown

import (
	"strings"
	"unicode/utf8"
)

// takePrefixes reads what goldmark leaves at the start of a line: marks of HTML blocks, a heading with no
// space after its hashes, a typed bullet and a box.
func (l *Line) takePrefixes(marked string) string {
	marked = skipBlanks(marked, foldOpen)
	switch rest := strings.TrimLeft(marked, "#"); {
	case marked == "":
	case marked[0] == summaryOpen:
		l.Summary, marked = true, marked[1:]
	case marked[0] > headingOpen && marked[0] <= headingOpen+6:
		l.Heading, marked = int(marked[0]-headingOpen), marked[1:]
	case rest != marked && rest != "" && (rest[0] < '0' || rest[0] > '9'):
		l.Heading, marked = min(6, len(marked)-len(rest)), rest
	}
	shape, size := utf8.DecodeRuneInString(marked)
	l.Shaped = size > 1 && l.Depth == 0 && strings.ContainsRune("●■‣⁃∙・□◻⬜🔲", shape) && !strings.HasPrefix(marked[size:], "\t")
	if rest, ok := cutBullet(marked); ok {
		l.Item, l.Depth, marked = true, max(l.Depth, 1), rest
	}
	if l.Heading == 0 {
		l.Box, marked = cutBox(marked)
	}
	return marked
}

// cutBullet takes off a bullet that Markdown does not know, or one that a box follows with no space.
func cutBullet(marked string) (rest string, ok bool) {
	bullet, size := utf8.DecodeRuneInString(marked)
	rest = strings.TrimLeft(marked[size:], " \t")
	switch bullet {
	case '•', '◦', '▪', '●', '■', '‣', '⁃', '∙', '・':
		return rest, rest != ""
	case '·', '–', '—':
		if size+len(rest) < len(marked) {
			return rest, true
		}
		fallthrough
	case '-', '*', '+':
		box, _ := cutBox(rest)
		return rest, box != NoBox
	}
	return "", false
}

// cutBox takes a box off the start of a line, if it has one.
func cutBox(marked string) (box Box, rest string) {
	first, size := utf8.DecodeRuneInString(marked)
	switch first {
	case '☐', '□', '◻', '⬜', '🔲':
		if !strings.HasPrefix(marked[size:], marked[:size]) { // several in a row draw a bar
			return Unticked, marked[size:]
		}
	case '☑':
		return Ticked, marked[size:]
	case '[', '【':
		inside := strings.TrimLeft(marked[size:], " \t")
		box = Unticked
		if tick, size := utf8.DecodeRuneInString(inside); strings.ContainsRune("xX\u0445\u0425✓✔√", tick) { // the second pair is Cyrillic
			box, inside = Ticked, strings.TrimLeft(inside[size:], " \t")
		}
		if last, size := utf8.DecodeRuneInString(inside); last == ']' || last == '】' {
			return box, inside[size:]
		}
	}
	return NoBox, marked
}
