// Command foresail-scaler carries out a cluster's PredictiveScalers.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/foresail-dev/foresail/cmd/internal/version"
	"github.com/foresail-dev/foresail/scheduler-plugin/api/v1alpha1"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := newRootCommand().ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "foresail-scaler:", err)
		os.Exit(1)
	}
}

func newRootCommand() *cobra.Command {
	var kube kubeFlags
	o := options{kube: &kube}
	root := &cobra.Command{
		Use:   "foresail-scaler",
		Short: "Size replicas and memory ahead of the load",
		Example: `  # In a cluster, with history and models in S3
  foresail-scaler --prometheus http://prometheus.monitoring:9090 --bucket s3://foresail --s3-endpoint http://minio:9000

  # From a workstation, on metrics-server and a local directory
  foresail-scaler --kubeconfig ~/.kube/config --leader-elect=false`,
		Args:          cobra.NoArgs,
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE:          func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) },
	}
	kube.add(root.PersistentFlags())
	o.add(root.Flags())
	root.AddCommand(newPreflightCommand(&kube), newReleaseCommand(&kube))
	version.Add(root)
	return root
}

// kubeFlags says which cluster, as for kubectl.
type kubeFlags struct{ kubeconfig, context string }

func (k *kubeFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&k.kubeconfig, "kubeconfig", "", "`file` that names the cluster; by default kubectl's, or the pod's own account")
	flags.StringVar(&k.context, "context", "", "context of that file")
}

// load also returns the namespace of the context, or of the pod.
func (k *kubeFlags) load() (config *rest.Config, namespace string, err error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = k.kubeconfig
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: k.context})
	if config, err = loader.ClientConfig(); clientcmd.IsEmptyConfig(err) {
		return nil, "", errors.New("no cluster is named: run in a pod, or give --kubeconfig")
	} else if err != nil {
		return nil, "", err
	}
	config.QPS = -1 // the API server's own fairness is the limit
	namespace, _, err = loader.Namespace()
	return config, namespace, err
}

func newScheme() (*runtime.Scheme, error) {
	types := runtime.NewScheme()
	return types, errors.Join(scheme.AddToScheme(types), v1alpha1.AddToScheme(types))
}
