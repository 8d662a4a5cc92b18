package main

import (
	"cmp"
	"errors"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/foresail-dev/foresail/scheduler-plugin/scaler"
)

func newReleaseCommand(kube *kubeFlags) *cobra.Command {
	var namespace string
	var all bool
	cmd := &cobra.Command{
		Use:   "release [NAME...]",
		Short: "Leave workloads safe to run without Foresail",
		Long: `Pauses PredictiveScalers, raises their workloads' replicas to the peak of the last day,
and gives pods back the template's memory where that is higher. It takes nothing away.
To resume, remove the annotation foresail.dev/paused.`,
		Example: `  # Before uninstalling
  foresail-scaler release --all-namespaces

  # One workload
  foresail-scaler release shop -n production`,
		RunE: func(cmd *cobra.Command, names []string) error {
			if all && (len(names) > 0 || namespace != "") {
				return errors.New("--all-namespaces takes neither names nor --namespace")
			}
			log.SetLogger(logr.Discard())
			config, own, err := kube.load()
			if err != nil {
				return err
			}
			types, err := newScheme()
			if err != nil {
				return err
			}
			c, err := client.New(config, client.Options{Scheme: types})
			if err != nil {
				return err
			}
			if !all {
				namespace = cmp.Or(namespace, own)
			}
			return scaler.Release(cmd.Context(), c, namespace, names, cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringVarP(&namespace, "namespace", "n", "", "namespace of the PredictiveScalers; by default the context's")
	cmd.Flags().BoolVarP(&all, "all-namespaces", "A", false, "release every workload in the cluster")
	return cmd
}
