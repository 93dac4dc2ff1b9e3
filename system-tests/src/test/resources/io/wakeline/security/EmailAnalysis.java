package io.wakeline.security;

import java.util.Map;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.email.UAX29URLEmailTokenizer;
import org.elasticsearch.index.analysis.TokenFilterFactory;
import org.elasticsearch.index.analysis.TokenizerFactory;
import org.elasticsearch.indices.analysis.AnalysisModule.AnalysisProvider;
import org.elasticsearch.plugins.AnalysisPlugin;
import org.elasticsearch.plugins.Plugin;

/**
 * Elasticsearch keeps API keys in an index that also analyses users' email addresses, with parts
 * that its minimal build lacks. This plugin supplies their names; the filters do nothing.
 */
public final class EmailAnalysis extends Plugin implements AnalysisPlugin {
  @Override
  public Map<String, AnalysisProvider<TokenizerFactory>> getTokenizers() {
    return Map.of(
        "uax_url_email",
        (index, environment, name, settings) ->
            TokenizerFactory.newFactory(name, UAX29URLEmailTokenizer::new));
  }

  @Override
  public Map<String, AnalysisProvider<TokenFilterFactory>> getTokenFilters() {
    AnalysisProvider<TokenFilterFactory> idle =
        (index, environment, name, settings) ->
            new TokenFilterFactory() {
              @Override
              public String name() {
                return name;
              }

              @Override
              public TokenStream create(TokenStream tokens) {
                return tokens;
              }
            };
    return Map.of("pattern_capture", idle, "unique", idle);
  }
}
