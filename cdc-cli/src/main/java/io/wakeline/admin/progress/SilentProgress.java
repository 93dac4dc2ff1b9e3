package io.wakeline.admin.progress;

/** Discards all progress. */
public final class SilentProgress implements ProgressListener, ProgressIndicator {
  @Override
  public void onNotice(String text) {}

  @Override
  public ProgressIndicator startPhase(String label) {
    return this;
  }

  @Override
  public void showProgress(double completedFraction, String detail) {}

  @Override
  public void showWaiting(String detail) {}

  @Override
  public void hide() {}

  @Override
  public void close() {}
}
