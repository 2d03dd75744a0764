package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/qaloop/qaloop/bot/internal/config"
	"github.com/qaloop/qaloop/verdicts"
)

// A configReport is what config check found.
type configReport struct {
	Path        string             `json:"path"`
	Valid       bool               `json:"valid"`
	Diagnostics []configDiagnostic `json:"diagnostics"`
}

type configDiagnostic struct {
	config.Problem
	Severity verdicts.Severity `json:"severity"`
}

// commandGroup returns a command that only holds others. Left to cobra, a misspelled one would exit 0.
func commandGroup(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	return cmd
}

func newConfigCommand(p *process) *cobra.Command {
	var app bool
	check := &cobra.Command{
		Use:   "check [FILE]",
		Short: "Check a configuration file",
		Long: `Check a configuration file, by default this repository's ` + config.Path + `. "-" is standard input.

It exits 1 if the file is invalid. Warnings alone exit 0.`,
		Args: cobra.MaximumNArgs(1),
	}
	output := formatFlag(check)
	check.Flags().BoolVar(&app, "app", false, "qaloop speaks as an App, whose mentions and labels can start workflows")
	check.RunE = func(_ *cobra.Command, args []string) error {
		path, data, err := readConfigArgument(p.stdin, args)
		if err != nil {
			return err
		}
		report := checkConfig(path, data, app)
		if *output == formatJSON {
			err = writeJSON(p.stdout, report)
		} else if report.describe(p.stdout); report.Valid {
			fmt.Fprintln(p.stdout, printable(path), "is valid")
		}
		if err == nil && !report.Valid {
			return errFindings
		}
		return err
	}
	return commandGroup("config", "Check the configuration", check)
}

func readConfigArgument(stdin io.Reader, args []string) (path string, data []byte, err error) {
	if len(args) > 0 {
		path = args[0]
	} else if path, err = ownConfigPath(); err != nil {
		return "", nil, err
	}
	if path == "-" {
		data, err = io.ReadAll(io.LimitReader(stdin, readLimit))
	} else {
		data, err = readStart(path)
	}
	return path, data, err
}

// ownConfigPath is the way from the current folder to its repository's configuration.
func ownConfigPath() (string, error) {
	root, err := repositoryRoot()
	if err != nil {
		return "", err
	}
	here, err := filepath.Abs(".")
	if err != nil {
		return "", err
	}
	return filepath.Rel(here, filepath.Join(root, config.Path))
}

func checkConfig(path string, data []byte, app bool) configReport {
	report := configReport{Path: path, Valid: true, Diagnostics: []configDiagnostic{}}
	problems, err := config.Warnings(data, !app)
	severity := verdicts.Warning
	if invalid, ok := errors.AsType[*config.Error](err); ok {
		report.Valid, problems, severity = false, invalid.Problems, verdicts.Error
	}
	for _, problem := range problems {
		report.Diagnostics = append(report.Diagnostics, configDiagnostic{problem, severity})
	}
	return report
}

func (r configReport) describe(w io.Writer) {
	for _, d := range r.Diagnostics {
		fmt.Fprintf(w, "%s:%d: %s: %s\n", printable(r.Path), d.Line, d.Severity, d.Message)
	}
}
