package io.wakeline.console.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import java.net.URLEncoder;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The secret that authorises API requests. {@code toString} does not reveal it. */
public final class AccessToken {
  private static final int GENERATED_BYTES = 24;

  /** RFC 6750's characters and the other visible ASCII ones, which a header can carry. */
  private static final Pattern TOKEN_PATTERN = Pattern.compile("\\p{Graph}{8,1024}");

  private static final Pattern BEARER_HEADER = Pattern.compile("(?i:Bearer) +(\\S+)");

  private final String value;

  private AccessToken(String value) {
    this.value = value;
  }

  public static AccessToken generateToken() {
    byte[] bytes = new byte[GENERATED_BYTES];
    new SecureRandom().nextBytes(bytes);
    return new AccessToken(HexFormat.of().formatHex(bytes));
  }

  /** Returns the token in {@code text}, which is the content of {@code --token-file}. */
  public static AccessToken parse(String text) {
    if (!TOKEN_PATTERN.matcher(text.strip()).matches()) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT,
          "--token-file must hold one token of 8 to 1,024 ASCII characters without spaces. Create one with: openssl rand -hex 24");
    }
    return new AccessToken(text.strip());
  }

  /** Returns the fragment of a link that signs in. A browser sends no fragment to any server. */
  public String formatLinkFragment() {
    return "#token=" + URLEncoder.encode(value, UTF_8);
  }

  /** Compares in a time that does not depend on the token's content. */
  boolean matchesHeader(@Nullable String authorization) {
    Matcher header = BEARER_HEADER.matcher(Objects.requireNonNullElse(authorization, ""));
    return header.matches()
        && MessageDigest.isEqual(header.group(1).getBytes(UTF_8), value.getBytes(UTF_8));
  }
}
