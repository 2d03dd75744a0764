package render

import (
	"strings"
	"unicode/utf8"

	"github.com/qaloop/qaloop/bot/internal/pull"
	"github.com/qaloop/qaloop/internal/plain"
)

// maxDescription is GitHub's limit on a status's description, in characters.
const maxDescription = 140

// troubleMark sets off, in a description, what qaloop could not write.
const troubleMark = " ⚠ "

// Description fits a line to a commit status. Trouble, if any, is kept whole at its end.
func Description(brief, trouble string) string {
	if trouble != "" {
		trouble = troubleMark + plain.Shorten(narrow(trouble), maxDescription/2)
	}
	return plain.Shorten(narrow(brief), maxDescription-utf8.RuneCountInString(trouble)) + trouble
}

// narrow drops the characters that take four bytes, which GitHub refuses in a description.
func narrow(text string) string {
	return strings.Map(func(r rune) rune {
		if utf8.RuneLen(r) == 4 {
			return -1
		}
		return r
	}, plain.Line(text))
}

// Troubled reports whether a description names something that qaloop could not write.
func Troubled(description string) bool { return strings.Contains(description, troubleMark) }

// anchor names the summary's heading.
const anchor = "qaloop"

// AnchorLink leads to the summary before its comment has an id. GitHub prefixes the names in users' HTML.
func AnchorLink(pr *pull.Snapshot) string { return pr.URL + "#user-content-" + anchor }
