package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/qaloop/qaloop/bot/internal/demo"
)

func newDemoCommand(p *process) *cobra.Command {
	var serve bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch a pull request go through the loop, with no account or network",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !serve {
				return demo.Play(cmd.Context(), p.stdout)
			}
			ctx, restoreSignals := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer restoreSignals()
			return demo.Serve(ctx, p.stdout)
		},
	}
	cmd.Flags().BoolVar(&serve, "serve", false, "play two weeks of pull requests, and serve the console on loopback")
	return cmd
}
