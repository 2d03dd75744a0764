// Package graph runs GraphQL the way GitHub's server does. A schema is declared as signatures beside their
// resolvers; gqlparser parses and validates queries against it.
package graph

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
)

// Fields maps signatures, such as "issue(number: Int!): Issue", to resolvers on a T. A resolver returns a
// scalar, a slice, the source of the field's type, a [Typed] where that type is abstract, nil or an [*Error].
type Fields[C, T any] map[string]func(Call[C], T) any

// With returns the fields of both f and more.
func (f Fields[C, T]) With(more Fields[C, T]) Fields[C, T] {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

// Typed is a value of an interface or a union, with the name of its object type.
type Typed struct {
	Name  string
	Value any
}

type fieldKey struct{ object, field string }

// A Schema is a set of types whose resolvers share a context C. Declare them all, then call [Schema.Load].
type Schema[C any] struct {
	text      strings.Builder
	resolvers map[fieldKey]func(Call[C], any) any
	types     *ast.Schema
	// queries spares parsing and validation, which cost more than most executions.
	queries *lru.Cache[string, *ast.QueryDocument]
}

// NewSchema starts a schema with the declarations that need no resolver: scalars, enums, inputs,
// interfaces and unions.
func NewSchema[C any](declarations string) *Schema[C] {
	s := &Schema[C]{resolvers: map[fieldKey]func(Call[C], any) any{}}
	s.text.WriteString(declarations)
	Object(s, "PageInfo", pageInfoFields[C]())
	return s
}

// Object declares an object type. Its heading is its name, and what it implements.
func Object[C, T any](s *Schema[C], heading string, fields Fields[C, T]) {
	name, _, _ := strings.Cut(heading, " ")
	fmt.Fprintf(&s.text, "\ntype %s {\n", heading)
	for _, signature := range slices.Sorted(maps.Keys(fields)) {
		resolve := fields[signature]
		key := fieldKey{name, signature[:strings.IndexAny(signature, "(:")]}
		s.resolvers[key] = func(c Call[C], source any) any { return resolve(c, source.(T)) }
		fmt.Fprintf(&s.text, "  %s\n", signature)
	}
	s.text.WriteString("}\n")
}

// Load checks the declarations and makes the schema ready. It panics on a mistake in them.
func (s *Schema[C]) Load() *Schema[C] {
	s.types = gqlparser.MustLoadSchema(&ast.Source{Name: "schema", Input: s.Text()})
	s.queries, _ = lru.New[string, *ast.QueryDocument](256) // fails only on a size below 1
	return s
}

// Text returns the schema in GraphQL's schema language.
func (s *Schema[C]) Text() string { return s.text.String() }
