package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// parseBlocks returns the node that holds a text's blocks.
func parseBlocks(source string) (ast.Node, error) {
	pc := parser.NewContext()
	empty := blockParser.Parse(text.NewReader([]byte(source)), parser.WithContext(pc))
	if pc.Get(tooDeep) != nil {
		return nil, ErrTooDeep
	}
	if root, ok := pc.Get(detachedRoot).(ast.Node); ok {
		return root, nil
	}
	return empty, nil
}

var blockParser = parser.NewParser(parser.WithBlockParsers(
	util.Prioritized(detached{}, 0),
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

var tooDeep, detachedRoot = parser.NewContextKey(), parser.NewContextKey()

// detached opens one block around the whole text, and takes it out of the document at the end.
// That leaves nothing for goldmark's inline pass, which runs even when it has no parsers.
type detached struct{}

func (detached) Trigger() []byte {
	every := make([]byte, 256)
	for c := range every {
		every[c] = byte(c)
	}
	return every
}

func (detached) Open(parent ast.Node, _ text.Reader, _ parser.Context) (ast.Node, parser.State) {
	if parent.Kind() != ast.KindDocument {
		return nil, parser.NoChildren
	}
	return ast.NewTextBlock(), parser.HasChildren
}

func (detached) Continue(ast.Node, text.Reader, parser.Context) parser.State {
	return parser.Continue | parser.HasChildren
}

func (detached) Close(root ast.Node, _ text.Reader, pc parser.Context) {
	root.Parent().RemoveChild(root.Parent(), root)
	pc.Set(detachedRoot, root)
}

func (detached) CanInterruptParagraph() bool { return false }
func (detached) CanAcceptIndentedLine() bool { return true }

// capped opens no list or quote past MaxNesting, since parsing takes time quadratic in the depth.
type capped struct{ parser.BlockParser }

func (c capped) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	node, state := c.BlockParser.Open(parent, reader, pc)
	if node == nil || len(pc.OpenedBlocks()) < MaxNesting {
		return node, state
	}
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		switch n.(type) {
		case *ast.List, *ast.Blockquote:
			depth++
		}
	}
	if depth >= MaxNesting {
		pc.Set(tooDeep, true)
		return nil, parser.NoChildren
	}
	return node, state
}

// Close skips the rebuilding of a tight list's paragraphs, which matters only to HTML.
func (capped) Close(ast.Node, text.Reader, parser.Context) {}

// commentsOnly leaves all HTML but comments to the inline pass, so that Markdown directly under a
// <details> is read as its author meant it.
type commentsOnly struct{ parser.BlockParser }

func (c commentsOnly) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if line, _ := reader.PeekLine(); !bytes.HasPrefix(bytes.TrimLeft(line, " \t"), []byte("<!--")) {
		return nil, parser.NoChildren
	}
	return c.BlockParser.Open(parent, reader, pc)
}
