package cli

import (
	"github.com/spf13/cobra"

	"github.com/qaloop/qaloop/bot/internal/demo"
)

func newDemoCommand(p *process) *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Watch a pull request go through the loop, with no account or network",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return demo.Play(cmd.Context(), p.stdout) },
	}
}
