package markdown

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var blockParser = parser.NewParser(parser.WithBlockParsers(
	util.Prioritized(parser.NewSetextHeadingParser(), 100),
	util.Prioritized(parser.NewThematicBreakParser(), 200),
	util.Prioritized(capped{parser.NewListParser()}, 300),
	util.Prioritized(parser.NewListItemParser(), 400),
	util.Prioritized(parser.NewCodeBlockParser(), 500),
	util.Prioritized(parser.NewATXHeadingParser(), 600),
	util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
	util.Prioritized(capped{parser.NewBlockquoteParser()}, 800),
	util.Prioritized(commentsOnly{parser.NewHTMLBlockParser()}, 900),
	util.Prioritized(parser.NewParagraphParser(), 1000),
))

var tooDeep = parser.NewContextKey()

// capped opens no list or quote past MaxNesting, since parsing takes time quadratic in the depth.
type capped struct{ parser.BlockParser }

func (c capped) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	node, state := c.BlockParser.Open(parent, reader, pc)
	if node == nil {
		return nil, state
	}
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		if n.Kind() == ast.KindList || n.Kind() == ast.KindBlockquote {
			depth++
		}
	}
	if depth >= MaxNesting {
		pc.Set(tooDeep, true)
		return nil, parser.NoChildren
	}
	return node, state
}

// commentsOnly leaves all HTML but comments to the inline pass, so that Markdown directly under a
// <details> is read as its author meant it.
type commentsOnly struct{ parser.BlockParser }

func (c commentsOnly) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if line, _ := reader.PeekLine(); !bytes.HasPrefix(bytes.TrimLeft(line, " \t"), []byte("<!--")) {
		return nil, parser.NoChildren
	}
	return c.BlockParser.Open(parent, reader, pc)
}

// A pageReader walks the blocks of a text in order.
type pageReader struct {
	Page
	inline inline
	// newlines are the offsets of the line ends in Source.
	newlines []int
	folded   int
}

// A place is where a block stands among lists and quotes.
type place struct {
	depth                 int
	item, ordered, quoted bool
}

func readBlocks(source string) (Page, error) {
	pc := parser.NewContext()
	root := blockParser.Parse(text.NewReader([]byte(source)), parser.WithContext(pc))
	if pc.Get(tooDeep) != nil {
		return Page{}, ErrTooDeep
	}
	r := pageReader{Page: Page{Source: source}, inline: newInline(source)}
	for i := range len(source) {
		if source[i] == '\n' {
			r.newlines = append(r.newlines, i)
		}
	}
	r.Lines = make([]Line, 0, len(r.newlines)+1-strings.Count(source, "\n\n"))
	r.children(root, place{})
	rows := 0
	for i, line := range r.Lines {
		if line.Folded > MaxNesting {
			return Page{}, ErrTooDeep
		}
		if line.Cells == nil || i > 0 && line.Number > r.Lines[i-1].Number+2 || !line.Continues {
			rows = 0
		}
		if rows++; rows > MaxRows+1 { // the header is no row
			return Page{}, ErrTooManyRows
		}
	}
	return r.Page, nil
}

func (r *pageReader) children(parent ast.Node, at place) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.List:
			r.children(node, place{depth: at.depth + 1, ordered: node.IsOrdered(), quoted: at.quoted})
		case *ast.ListItem:
			item := at
			item.item = true
			r.children(node, item)
		case *ast.Blockquote:
			r.children(node, place{depth: at.depth, quoted: true})
		case *ast.FencedCodeBlock:
			language := ""
			if node.Info != nil {
				language, _, _ = strings.Cut(r.Source[node.Info.Segment.Start:node.Info.Segment.Stop], " ")
			}
			r.code(node, strings.ToLower(language), at)
		case *ast.CodeBlock:
			r.code(node, "", at)
		case *ast.HTMLBlock:
			if node.HasClosure() {
				node.Lines().Append(node.ClosureLine)
			}
			r.prose(node, 0, at)
		case *ast.Heading:
			r.prose(node, node.Level, at)
		default:
			r.prose(node, 0, at)
		}
		at.item = at.item && parent.Kind() == ast.KindList
	}
}

func (r *pageReader) number(offset int) int {
	before, _ := slices.BinarySearch(r.newlines, offset)
	return before + 1
}

func (r *pageReader) join(segments []text.Segment) string {
	if len(segments) == 1 {
		return strings.TrimSuffix(r.Source[segments[0].Start:segments[0].Stop], "\n")
	}
	parts := make([]string, len(segments))
	for i, s := range segments {
		parts[i] = strings.TrimSuffix(r.Source[s.Start:s.Stop], "\n")
	}
	return strings.Join(parts, "\n")
}

func segmentsOf(node ast.Node) []text.Segment { return node.Lines().Sliced(0, node.Lines().Len()) }

func (r *pageReader) code(node ast.Node, language string, at place) {
	if segments := segmentsOf(node); len(segments) > 0 && !at.quoted && r.inline.hiddenUntil == "" {
		r.Blocks = append(r.Blocks, Block{Line: r.number(segments[0].Start), Language: language, Text: r.join(segments)})
	}
}

// definition matches a link definition, which is also the usual way to hide a note.
var definition = regexp.MustCompile(`^\[[^\]]+\]: *(#|<|https?://|\.?/)`)

func (r *pageReader) prose(node ast.Node, heading int, at place) {
	segments := segmentsOf(node)
	if at.quoted {
		segments = r.lazyTail(segments)
	}
	if len(segments) == 0 {
		return
	}
	if len(segments) > 1 {
		heading = 0 // fields above a rule, or front matter
	}
	first, number := len(r.Lines), r.number(segments[0].Start)
	firstNumber := number
	marked := r.inline.mark(r.join(segments), segments[len(segments)-1].Stop)
	inTable := false
	for source := range strings.SplitSeq(marked, "\n") {
		template := Line{Number: number, Heading: heading, Depth: at.depth, Lazy: at.quoted}
		if i := number - firstNumber; i > 0 && r.Source[segments[i].Start-1] == '\n' && r.Source[segments[i].Start] > ' ' {
			template.Depth = 0 // not indented, so its author meant it to be after the list
		}
		number++
		switch {
		case strings.HasPrefix(source, "[") && definition.MatchString(source):
			continue
		case isDelimiterRow(source):
			inTable = true
			if last := len(r.Lines) - 1; last >= first {
				r.Lines[last].makeHeader()
			}
			continue
		}
		for _, part := range parts(source, inTable) {
			line := template
			line.Continues = len(r.Lines) > first
			line.Item = at.item && !line.Continues
			line.Ordered = line.Item && at.ordered
			r.folded = max(0, r.folded+strings.Count(part, string(foldOpen)))
			line.Folded = r.folded
			r.folded -= strings.Count(part, string(foldClose))
			if line.fill(part, inTable); line.Text != "" {
				r.Lines = append(r.Lines, line)
			}
		}
	}
}

// lazyTail returns the last lines of a quoted paragraph that have no ">" of their own.
func (r *pageReader) lazyTail(segments []text.Segment) []text.Segment {
	for i, s := range slices.Backward(segments) {
		if start := strings.LastIndexByte(r.Source[:s.Start], '\n') + 1; strings.Contains(r.Source[start:s.Start], ">") {
			return segments[i+1:]
		}
	}
	return nil
}
