package io.wakeline.kubernetes;

import io.wakeline.environment.TestEnvironment;
import io.wakeline.local.ArtifactCache;
import io.wakeline.local.JsonRestClient;
import io.wakeline.local.LocalCluster;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** etcd, kube-apiserver and the StatefulSet controller on loopback. There is no node. */
record ControlPlane(JsonRestClient apiClient, Path kubeconfigFile) {
  private static final String KUBERNETES_VERSION = "1.34";
  private static final String ETCD_VERSION = "3.4";
  private static final String ETCD_URL = "http://127.0.0.1:2379";
  private static final String API_URL = "https://127.0.0.1:6443";

  private static final String KUBECONFIG =
      """
      apiVersion: v1
      kind: Config
      current-context: local
      contexts: [{name: local, context: {cluster: local, user: test}}]
      clusters: [{name: local, cluster: {server: "%s", certificate-authority: "%s"}}]
      users: [{name: test, user: {token: "%s"}}]
      """;

  static ControlPlane start(LocalCluster cluster) throws IOException, GeneralSecurityException {
    ArtifactCache cache = cluster.getArtifactCache();
    Path etcdHome = cache.resolveInstallation("ETCD_BIN", "etcd", ETCD_VERSION, "bin");
    Path kubernetesHome =
        cache.resolveInstallation("KUBERNETES_BIN", "kubernetes-server", KUBERNETES_VERSION, "bin");
    Path directory = Files.createDirectory(cluster.getDataDirectory().resolve("kubernetes"));
    String token = UUID.randomUUID().toString();
    Path tokenFile =
        Files.writeString(directory.resolve("tokens"), token + ",test,1,system:masters\n");
    Path keyFile = writeSigningKey(directory.resolve("service-account.key"));
    Path certificateFile = directory.resolve("apiserver.crt");
    Path kubeconfigFile =
        Files.writeString(
            directory.resolve("kubeconfig"), KUBECONFIG.formatted(API_URL, certificateFile, token));
    startServer(
        cluster,
        etcdHome.resolve("etcd"),
        2379,
        "--listen-client-urls=" + ETCD_URL,
        "--advertise-client-urls=" + ETCD_URL,
        "--listen-peer-urls=http://127.0.0.1:2380");
    startServer(
        cluster,
        kubernetesHome.resolve("kube-apiserver"),
        6443,
        "--etcd-servers=" + ETCD_URL,
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.96.0.0/24",
        "--cert-dir=" + directory,
        "--token-auth-file=" + tokenFile,
        "--service-account-issuer=" + API_URL,
        "--service-account-key-file=" + keyFile,
        "--service-account-signing-key-file=" + keyFile);
    JsonRestClient apiClient =
        new JsonRestClient(
            API_URL,
            HttpClient.newBuilder().sslContext(createSslContext(certificateFile)),
            Map.of("Authorization", "Bearer " + token));
    TestEnvironment.waitAtMost(Duration.ofMinutes(2))
        .ignoreExceptions()
        .until(() -> apiClient.get("/readyz").isOk());
    startServer(
        cluster,
        kubernetesHome.resolve("kube-controller-manager"),
        10257,
        "--kubeconfig=" + kubeconfigFile,
        "--bind-address=127.0.0.1",
        "--authentication-skip-lookup",
        "--leader-elect=false",
        "--controllers=statefulset,serviceaccount");
    return new ControlPlane(apiClient, kubeconfigFile);
  }

  private static void startServer(
      LocalCluster cluster, Path executable, int port, String... arguments) {
    cluster.start(
        List.of(
            new CommandServer(
                executable.getFileName().toString(),
                port,
                Stream.concat(Stream.of(executable.toString()), Stream.of(arguments)).toList())));
  }

  private static Path writeSigningKey(Path file) throws IOException, GeneralSecurityException {
    byte[] key = KeyPairGenerator.getInstance("RSA").generateKeyPair().getPrivate().getEncoded();
    return Files.write(
        file,
        List.of(
            "-----BEGIN PRIVATE KEY-----",
            Base64.getMimeEncoder().encodeToString(key),
            "-----END PRIVATE KEY-----"));
  }

  private static SSLContext createSslContext(Path certificateFile)
      throws IOException, GeneralSecurityException {
    KeyStore trustStore = KeyStore.getInstance(KeyStore.getDefaultType());
    trustStore.load(null, null);
    try (InputStream in = Files.newInputStream(certificateFile)) {
      for (Certificate certificate :
          CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        trustStore.setCertificateEntry("certificate-" + trustStore.size(), certificate);
      }
    }
    TrustManagerFactory factory =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(trustStore);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, factory.getTrustManagers(), null);
    return context;
  }
}
