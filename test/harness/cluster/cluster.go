// Package cluster runs a real Kubernetes control plane on loopback, with
// stand-ins for what needs real nodes: the kubelet and its metrics.
package cluster

import (
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/go-logr/logr"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/foresail-dev/foresail/test/harness"
)

const controllers = "deployment,replicaset,statefulset,daemonset,serviceaccount,garbagecollector,namespace,disruption,resourcequota"

// Options says which control plane to start.
type Options struct {
	// Version is "1.34", or empty for the version in go.mod.
	Version string
	// NoControllers leaves out kube-controller-manager, for tests that make their own pods.
	NoControllers bool
	// APIServerFlags are added to the API server's.
	APIServerFlags []string
}

// Cluster is etcd, an API server with RBAC, and the controllers for workloads,
// quotas and disruption budgets. It has no scheduler and no nodes: see StartKubelet.
type Cluster struct {
	Etcd, APIServer, Controllers *harness.Process

	// Config, Kubeconfig (a path), Kube and Client act as the administrator.
	Config     *rest.Config
	Kubeconfig string
	Kube       kubernetes.Interface
	// Client knows the built-in types. Add others to Client.Scheme() before use.
	Client client.Client
}

// Start starts a control plane. That takes seconds, so tests do well to share one and each take a Namespace.
func Start(t harness.T, options Options) *Cluster {
	t.Helper()
	log.SetLogger(logr.Discard())
	tool := func(name string) string { return harness.Tool(t, strings.TrimSuffix(name+"-"+options.Version, "-")) }
	c := &Cluster{}
	etcd := c.startEtcd(t)
	c.startAPIServer(t, tool("kube-apiserver"), append([]string{"--etcd-servers=" + etcd}, options.APIServerFlags...))
	if !options.NoControllers {
		c.Controllers = harness.Start(t, harness.Command{
			Path: tool("kube-controller-manager"),
			Args: []string{
				"--kubeconfig=" + c.Kubeconfig, "--controllers=" + controllers,
				"--leader-elect=false", "--secure-port=0", "--kube-api-qps=1000", "--kube-api-burst=1000",
			},
			Ready: func() error {
				_, err := c.Kube.CoreV1().ServiceAccounts("default").Get(t.Context(), "default", metav1.GetOptions{})
				return err
			},
		})
	}
	return c
}

func (c *Cluster) startEtcd(t harness.T) (url string) {
	url, peer := "http://"+harness.Address(t), "http://"+harness.Address(t)
	c.Etcd = harness.Start(t, harness.Command{
		Path: harness.Tool(t, "etcd"),
		Args: []string{
			"--data-dir=" + t.TempDir(), "--unsafe-no-fsync", "--log-level=error",
			"--listen-client-urls=" + url, "--advertise-client-urls=" + url,
			"--listen-peer-urls=" + peer, "--initial-advertise-peer-urls=" + peer, "--initial-cluster=default=" + peer,
		},
		Ready: harness.Answers(url + "/health"),
	})
	return url
}

func (c *Cluster) startAPIServer(t harness.T, path string, flags []string) {
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	harness.Check(t, err)
	signer, err := keyutil.MakeEllipticPrivateKeyPEM()
	harness.Check(t, err)
	signerPath := harness.WriteFile(t, "accounts.key", string(signer))
	port, token := harness.Port(t), rand.Text()
	c.connect(t, &rest.Config{
		Host: fmt.Sprint("https://127.0.0.1:", port), BearerToken: token,
		TLSClientConfig: rest.TLSClientConfig{CAData: certificate}, QPS: -1,
	})
	c.APIServer = harness.Start(t, harness.Command{
		Path: path,
		Args: append([]string{
			"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", fmt.Sprint("--secure-port=", port),
			"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24",
			"--tls-cert-file=" + harness.WriteFile(t, "tls.crt", string(certificate)),
			"--tls-private-key-file=" + harness.WriteFile(t, "tls.key", string(key)),
			"--token-auth-file=" + harness.WriteFile(t, "tokens.csv", token+",admin,admin,system:masters\n"),
			"--authorization-mode=RBAC", "--service-account-issuer=" + c.Config.Host,
			"--service-account-key-file=" + signerPath, "--service-account-signing-key-file=" + signerPath,
			// No controller here would lift the not-ready taint, and no pod needs a token.
			"--disable-admission-plugins=TaintNodesByCondition,ServiceAccount",
		}, flags...),
		Ready: func() error { return c.ready(t.Context()) },
	})
}

func (c *Cluster) connect(t harness.T, config *rest.Config) {
	c.Config = config
	c.Kubeconfig = c.writeKubeconfig(t, config.BearerToken, "default")
	var err error
	c.Kube, err = kubernetes.NewForConfig(config)
	harness.Check(t, err)
	types := runtime.NewScheme()
	harness.Check(t, scheme.AddToScheme(types))
	c.Client, err = client.New(config, client.Options{Scheme: types})
	harness.Check(t, err)
}

func (c *Cluster) ready(ctx context.Context) error {
	return c.Kube.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
}

// KubeconfigFor returns the path of a kubeconfig that acts as an existing service account.
func (c *Cluster) KubeconfigFor(t harness.T, namespace, account string) string {
	t.Helper()
	request, err := c.Kube.CoreV1().ServiceAccounts(namespace).
		CreateToken(t.Context(), account, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	harness.Check(t, err)
	return c.writeKubeconfig(t, request.Status.Token, namespace)
}

func (c *Cluster) writeKubeconfig(t harness.T, token, namespace string) string {
	const name = "test"
	path := filepath.Join(t.TempDir(), "kubeconfig")
	harness.Check(t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: c.Config.Host, CertificateAuthorityData: c.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name, Namespace: namespace}},
		CurrentContext: name,
	}, path))
	return path
}
