package io.wakeline.admin.text;

import java.util.regex.Pattern;

/** Removes credentials from text that is shown to an operator. */
public final class CredentialRedactor {
  private static final Pattern URL_CREDENTIALS = Pattern.compile("://[^/\\s]*@");

  private CredentialRedactor() {}

  /** Masks the user name and password of every URL in {@code text}. */
  public static String redactUrlCredentials(String text) {
    return URL_CREDENTIALS.matcher(text).replaceAll("://***@");
  }
}
