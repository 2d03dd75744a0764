package cli

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"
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
	// This fails only for a flag that is missing or has a completion already.
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{string(formatText), string(formatJSON)}, cobra.ShellCompDirectiveNoFileComp))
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
