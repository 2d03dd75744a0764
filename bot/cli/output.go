package cli

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/qaloop/qaloop/internal/secret"
)

// A format is the value of --format.
type format string

const (
	formatText format = "text"
	formatJSON format = "json"
)

// formatFlag gives cmd the flag --format, and returns where its value will be.
func formatFlag(cmd *cobra.Command) *format {
	f := formatText
	cmd.Flags().Var(&f, "format", "print the report as text or as JSON")
	offer(cmd, "format", string(formatText), string(formatJSON))
	return &f
}

func (f *format) String() string { return string(*f) }

func (f *format) Type() string { return "text|json" }

func (f *format) Set(value string) error {
	chosen := format(strings.ToLower(value))
	if chosen != formatText && chosen != formatJSON {
		return errors.New("write text or json")
	}
	*f = chosen
	return nil
}

// writeJSON prints a report for --format json.
func writeJSON(w io.Writer, report any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}

// printable escapes a name that holds characters which a terminal would act on.
func printable(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(name)
	}
	return name
}

// plain makes users' text one line, with no secret, and nothing that a terminal or a runner would act on.
func plain(text string) string {
	text = strings.Map(func(r rune) rune {
		if !unicode.IsSpace(r) && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, text)
	return strings.ReplaceAll(strings.Join(strings.Fields(secret.Redact(text)), " "), "##[", "## [")
}

// each converts a list. The result is never nil, so that JSON shows an empty one.
func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellWord quotes only where it must, because docker run --env-file keeps quotes.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
