package main

import (
	"context"
	"crypto/rand"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typed "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

const tokenKey = "token"

// sharedToken returns the token in a Secret, which it makes if there is none. The
// chart cannot: it must render the same every time.
func sharedToken(ctx context.Context, cluster *rest.Config, namespace, name string) (string, error) {
	core, err := typed.NewForConfig(cluster)
	if err != nil {
		return "", err
	}
	secret, err := core.Secrets(namespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		secret = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, StringData: map[string]string{tokenKey: rand.Text()}}
		secret, err = core.Secrets(namespace).Create(ctx, secret, metav1.CreateOptions{})
	}
	if err != nil {
		return "", fmt.Errorf("--nats-token-secret: %w", err)
	}
	if len(secret.Data[tokenKey]) == 0 {
		return "", fmt.Errorf("--nats-token-secret: %s/%s has no key %q", namespace, name, tokenKey)
	}
	return string(secret.Data[tokenKey]), nil
}
