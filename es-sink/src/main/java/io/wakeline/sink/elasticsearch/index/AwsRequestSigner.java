package io.wakeline.sink.elasticsearch.index;

import io.wakeline.sink.spi.MissingCredentialsException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import org.apache.http.HttpEntity;
import org.apache.http.HttpEntityEnclosingRequest;
import org.apache.http.HttpHost;
import org.apache.http.HttpRequest;
import org.apache.http.HttpRequestInterceptor;
import org.apache.http.client.utils.URLEncodedUtils;
import org.apache.http.protocol.HttpContext;
import org.apache.http.protocol.HttpCoreContext;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.auth.spi.signer.SignRequest;

/**
 * Signs each request for Amazon OpenSearch Service with Signature Version 4. The credentials come
 * from the SDK's default provider chain, which renews temporary ones.
 */
final class AwsRequestSigner implements HttpRequestInterceptor, AutoCloseable {
  private static final String SERVICE_NAME = "es";

  private final AwsV4HttpSigner signer = AwsV4HttpSigner.create();
  private final DefaultCredentialsProvider credentialsProvider =
      DefaultCredentialsProvider.builder().build();
  private final String region;

  AwsRequestSigner(String region) {
    this.region = region;
  }

  @Override
  public void process(HttpRequest request, HttpContext context) throws IOException {
    SignRequest.Builder<AwsCredentials> signRequest =
        SignRequest.builder(resolveCredentials())
            .request(toSdkRequest(request, HttpCoreContext.adapt(context).getTargetHost()))
            .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, SERVICE_NAME)
            .putProperty(AwsV4HttpSigner.REGION_NAME, region);
    if (request instanceof HttpEntityEnclosingRequest enclosing && enclosing.getEntity() != null) {
      signRequest.payload(toContentProvider(enclosing.getEntity()));
    }
    // These include Host, which must be sent exactly as it was signed.
    signer
        .sign(signRequest.build())
        .request()
        .forEachHeader((name, values) -> request.setHeader(name, String.join(",", values)));
  }

  @Override
  public void close() {
    credentialsProvider.close();
  }

  private AwsCredentials resolveCredentials() throws MissingCredentialsException {
    try {
      return credentialsProvider.resolveCredentials();
    } catch (SdkException e) {
      throw new MissingCredentialsException(
          "aws.region is set, but no AWS credentials were found: " + e.getMessage(), e);
    }
  }

  private static SdkHttpRequest toSdkRequest(HttpRequest request, HttpHost host) {
    URI uri = URI.create(request.getRequestLine().getUri());
    SdkHttpRequest.Builder builder =
        SdkHttpRequest.builder()
            .method(SdkHttpMethod.fromValue(request.getRequestLine().getMethod()))
            .protocol(host.getSchemeName())
            .host(host.getHostName())
            .port(host.getPort())
            .encodedPath(uri.getRawPath());
    URLEncodedUtils.parse(uri, StandardCharsets.UTF_8)
        .forEach(
            parameter ->
                builder.appendRawQueryParameter(parameter.getName(), parameter.getValue()));
    return builder.build();
  }

  /** Every entity of the sink is in memory, so reading it does not consume it. */
  private static ContentStreamProvider toContentProvider(HttpEntity entity) {
    return () -> {
      try {
        return entity.getContent();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    };
  }
}
