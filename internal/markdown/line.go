package markdown

import (
	"strings"
	"unicode/utf8"
)

// skipBlanks drops spaces, erased markup and one further kind of mark from the start.
func skipBlanks(marked string, mark byte) string {
	for marked != "" && (marked[0] == ' ' || marked[0] == '\t' || marked[0] == erased || marked[0] == mark) {
		marked = marked[1:]
	}
	return marked
}

func isRow(marked string, inTable bool) bool {
	return strings.HasPrefix(skipBlanks(marked, erased), string(cellEdge)) || inTable && strings.IndexByte(marked, cellEdge) >= 0
}

func isDelimiterRow(marked string) bool {
	return strings.IndexByte(marked, cellEdge) >= 0 && strings.Trim(marked, "-–—:=+ \t"+string(cellEdge)) == "" && strings.ContainsAny(marked, "-–—=")
}

// divider returns what divides a marked line into visible ones. A break in a table's cell divides nothing.
func divider(marked string, inTable bool) string {
	if isRow(marked, inTable) {
		return "\n"
	}
	return string(lineBreak)
}

// plain removes the marks, and leaves single spaces.
func plain(marked string) string {
	if unmarked(marked) == len(marked) {
		return strings.TrimSuffix(marked, " ")
	}
	var out strings.Builder
	out.Grow(len(marked))
	space := false
	for marked != "" {
		text := marked[:max(1, unmarked(marked))]
		marked = marked[len(text):]
		switch c := text[0]; {
		case c == urlOpen:
			_, marked, _ = strings.Cut(marked, string(urlClose))
		case c == ' ' || c == '\t' || c == lineBreak:
			space = out.Len() > 0
		case c > ' ' || c == cellEdge:
			if space {
				out.WriteByte(' ')
			}
			if c == cellEdge {
				text = "|"
			}
			text, space = strings.CutSuffix(text, " ")
			out.WriteString(text)
		}
	}
	return out.String()
}

// unmarked returns the length of the words and single spaces that a text begins with.
func unmarked(marked string) int {
	previous := byte(' ')
	for i := range len(marked) {
		c := marked[i]
		if c < ' ' || c|previous == ' ' { // of the bytes that get this far, only two spaces give a space
			return i
		}
		previous = c
	}
	return len(marked)
}

// fill sets what the marked text says of the line.
func (l *Line) fill(marked string, inTable bool) {
	marked = l.takePrefixes(marked)
	l.LiteralPipe = strings.Contains(marked, "|")
	if unmarked(marked) == len(marked) {
		l.Text = strings.TrimSuffix(marked, " ")
		return
	}
	lead := skipBlanks(marked, boldOpen)
	l.StartsInCode = strings.HasPrefix(lead, string(codeOpen))
	if strings.IndexByte(marked[:len(marked)-len(lead)], boldOpen) >= 0 {
		bold, _, _ := strings.Cut(lead, string(boldClose))
		l.Bold = plain(bold)
	}
	for _, rest, ok := strings.Cut(marked, string(codeOpen)); ok; _, rest, ok = strings.Cut(rest, string(codeOpen)) {
		var code string
		code, rest, _ = strings.Cut(rest, string(codeClose))
		l.Code = append(l.Code, plain(code))
	}
	l.fillText(marked, inTable)
	if strings.IndexByte(marked, urlOpen) >= 0 {
		l.Linked = &Line{}
		l.Linked.fillText(showURLs.Replace(marked), inTable)
	}
}

var showURLs = strings.NewReplacer(string(urlOpen), " (", string(urlClose), ")")

func (l *Line) fillText(marked string, inTable bool) {
	if !isRow(marked, inTable) {
		l.Text = plain(marked)
		return
	}
	row := strings.TrimSuffix(strings.TrimPrefix(strings.Trim(marked, " \t\x00"), string(cellEdge)), string(cellEdge))
	l.Cells = strings.Split(row, string(cellEdge))
	for i, cell := range l.Cells {
		l.Cells[i] = plain(strings.Trim(cell, " "))
	}
	if l.Text = strings.Join(l.Cells, " | "); strings.Trim(l.Text, " |") == "" {
		l.Text = ""
	}
}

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
	if marked == "" || marked[0] != '[' && marked[0] < utf8.RuneSelf {
		return marked
	}
	for _, bullet := range []string{"• ", "◦ ", "▪ ", "· ", "– ", "— "} {
		if rest, ok := strings.CutPrefix(marked, bullet); ok {
			l.Item, l.Depth, marked = true, max(l.Depth, 1), strings.TrimLeft(rest, " ")
		}
	}
	if l.Heading > 0 {
		return marked
	}
	for _, box := range boxes {
		if rest, ok := strings.CutPrefix(marked, box.text); ok {
			l.Box = box.state
			return rest
		}
	}
	return marked
}

var boxes = []struct {
	text  string
	state Box
}{
	{"[ ]", Unticked}, {"[]", Unticked}, {"[  ]", Unticked}, {"☐", Unticked},
	{"[x]", Ticked}, {"[X]", Ticked}, {"[ x]", Ticked}, {"[x ]", Ticked}, {"[✓]", Ticked}, {"[✔]", Ticked}, {"☑", Ticked},
}

// makeHeader marks the line above a delimiter row, which need not have pipes at its ends.
func (l *Line) makeHeader() {
	if l.Cells == nil && strings.Contains(l.Text, "|") {
		for cell := range strings.SplitSeq(l.Text, "|") {
			l.Cells = append(l.Cells, strings.TrimSpace(cell))
		}
	}
	l.Header, l.Linked = l.Cells != nil, nil
}
