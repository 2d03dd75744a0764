package cli

import (
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/qaloop/qaloop/verdicts"
)

func newChainsCommand(p *process) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "chains",
		Short: "List the standard chains of agents",
		Long:  `List the standard chains of agents. Optional steps are in brackets. A handoff follows one with the field "Chain: NAME".`,
		Args:  cobra.NoArgs,
	}
	output := formatFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		if *output == formatJSON {
			return writeJSON(p.stdout, struct {
				Chains []verdicts.Chain `json:"chains"`
			}{verdicts.Chains()})
		}
		table := tabwriter.NewWriter(p.stdout, 0, 0, 2, ' ', 0)
		for _, chain := range verdicts.Chains() {
			fmt.Fprintf(table, "%s\t%s\n", chain.Name, chain)
		}
		return table.Flush()
	}
	return cmd
}
