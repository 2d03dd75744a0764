package graph

import (
	"encoding/json"

	"github.com/vektah/gqlparser/v2/ast"
)

// A Call is one field being resolved.
type Call[C any] struct {
	Context C
	Args
	field *ast.Field
}

// Args are a field's arguments, or an input object's fields. One that is absent or null reads as zero.
type Args map[string]any

// Text returns a string, an ID or an enum value.
func (a Args) Text(name string) string {
	text, _ := a[name].(string)
	return text
}

// Int returns a number.
func (a Args) Int(name string) int {
	switch n := a[name].(type) {
	case int64:
		return int(n)
	case json.Number:
		whole, _ := n.Int64() // validated with the variables
		return int(whole)
	}
	return 0
}

// Texts returns a list of strings. As GraphQL requires, a lone value is a list of one.
func (a Args) Texts(name string) []string {
	switch value := a[name].(type) {
	case string:
		return []string{value}
	case []string:
		return value
	case []any:
		texts := make([]string, len(value))
		for i, item := range value {
			texts[i], _ = item.(string)
		}
		return texts
	}
	return nil
}

// Input returns an input object.
func (a Args) Input(name string) Args {
	input, _ := a[name].(map[string]any)
	return input
}

// An Error is an entry of a reply's "errors".
type Error struct {
	Type    string `json:"type,omitempty"`
	Path    []any  `json:"path,omitempty"`
	Message string `json:"message"`
}
