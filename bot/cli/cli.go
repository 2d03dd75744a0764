// Package cli holds the commands of qaloop, a file each.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
)

// commands make the commands, in the order that the help lists them.
var commands = []func(*process) *cobra.Command{
	newDemoCommand,
	newInitCommand,
	newSetupCommand,
	newServeCommand,
	newCheckCommand,
	newConfigCommand,
	newAgentsCommand,
	newInstructionsCommand,
	newNewCommand,
	newRulesCommand,
	newChainsCommand,
	newVersionCommand,
	newExplainCommand,
	newPostCommand,
	newWaitCommand,
	newDoctorCommand,
	newReportCommand,
}

// A process is what a command may use of the world around it.
type process struct {
	getenv         func(string) string
	stdin          io.Reader
	stdout, stderr io.Writer
}

// errFindings ends a command that did its job and has already printed what it found.
var errFindings = errors.New("findings")

const (
	exitFine     = 0
	exitFindings = 1
	exitTrouble  = 2
)

// Main runs qaloop with args, which leave out the program's name. It returns the exit code: 0 when all is
// fine, 1 for findings or a blocked pull request, and 2 when the command could not do its job.
func Main(ctx context.Context, args []string, getenv func(string) string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand(&process{getenv: getenv, stdin: stdin, stdout: stdout, stderr: stderr})
	root.SetArgs(append([]string{}, args...)) // Given nil, cobra would read os.Args.
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return exitFine
	case errors.Is(err, errFindings):
		return exitFindings
	default:
		fmt.Fprintln(stderr, "qaloop:", strings.Join(strings.Fields(err.Error()), " "))
		return exitTrouble
	}
}

func newRootCommand(p *process) *cobra.Command {
	root := &cobra.Command{
		Use:   "qaloop",
		Short: "Enforce the QA loop of AI agents on pull requests",
		Long: `qaloop reads QA verdicts on pull requests, counts attempts, escalates, and reports one required status.

It exits 0 when all is fine, 1 for findings or a blocked pull request, and 2 when it could not do its job.`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(p.stdin)
	root.SetOut(p.stdout)
	root.SetErr(p.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	for _, newCommand := range commands {
		root.AddCommand(newCommand(p))
	}
	return root
}

// commandGroup returns a command that only holds others. Left to cobra, a misspelled one would exit 0.
func commandGroup(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	return cmd
}
