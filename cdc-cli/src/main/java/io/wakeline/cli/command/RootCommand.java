package io.wakeline.cli.command;

import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.config.InstallationLayout;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.status.PipelineStage;
import io.wakeline.admin.text.UnitFormat;
import io.wakeline.cli.output.ConsolePrinter;
import io.wakeline.cli.output.ExitCode;
import io.wakeline.config.InvalidConfigurationException;
import io.wakeline.time.DurationParser;
import java.io.PrintWriter;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * The top-level command. It parses the command line and maps exceptions to messages and exit codes.
 */
@Command(
    name = "cdc",
    description = "Runs and watches Wakeline: change data capture from Cassandra to Elasticsearch.",
    synopsisSubcommandLabel = "COMMAND",
    versionProvider = RootCommand.ManifestVersionProvider.class,
    exitCodeListHeading = "%nExit codes:%n",
    commandListHeading = "%nCommands:%n",
    footerHeading = "%nExamples:%n",
    footer = {
      "  ./cdc demo                          try it all on this machine",
      "  ./cdc enable shop.orders --wait     from a plain table to a full index",
      "  ./cdc status -c production.yaml     how fresh is each index?",
      "  ./cdc help verify                   more about one command"
    },
    subcommands = {
      DemoCommand.class,
      SetupCommand.class,
      PlanCommand.class,
      ApplyCommand.class,
      EnableCommand.class,
      DisableCommand.class,
      PauseCommand.class,
      ResumeCommand.class,
      ConsoleCommand.class,
      StatusCommand.class,
      WaitCommand.class,
      TailCommand.class,
      VerifyCommand.class,
      BackfillCommand.class,
      ReindexCommand.class,
      ColumnsCommand.class,
      RewindCommand.class,
      DeadLettersCommand.class,
      DoctorCommand.class,
      UpgradeCommand.class,
      CqlCommand.class,
      CompletionCommand.class,
      CommandLine.HelpCommand.class
    })
public final class RootCommand implements Callable<Integer> {
  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  @CommandLine.ArgGroup(validate = false, heading = "%nOptions, before or after the command:%n")
  ServerOptions options = new ServerOptions();

  private final InstallationLayout installation;
  private final Map<String, String> environment;
  private final PrintWriter out;
  private final PrintWriter err;
  private final boolean interactive;

  /** Creates the command. {@code interactive} is true if the terminal can redraw lines. */
  public RootCommand(
      InstallationLayout installation,
      Map<String, String> environment,
      PrintWriter out,
      PrintWriter err,
      boolean interactive) {
    this.installation = installation;
    this.environment = environment;
    this.out = out;
    this.err = err;
    this.interactive = interactive;
  }

  /** Runs one command line and returns its exit code. */
  public int run(String... arguments) {
    try {
      return createParser().execute(arguments);
    } finally {
      out.flush();
      err.flush();
    }
  }

  @Override
  public Integer call() {
    createParser().usage(err);
    return ExitCode.USAGE.getCode();
  }

  InstallationLayout getInstallation() {
    return installation;
  }

  Map<String, String> getEnvironment() {
    return environment;
  }

  ConsolePrinter createTerminal(boolean json) {
    return new ConsolePrinter(out, err, json, interactive);
  }

  private CommandLine createParser() {
    CommandLine parser =
        new CommandLine(this)
            .setOut(out)
            .setErr(err)
            .setExpandAtFiles(false)
            .setUsageHelpLongOptionsMaxWidth(26)
            .registerConverter(CassandraTableName.class, createConverter(CassandraTableName::parse))
            .registerConverter(PipelineStage.class, createConverter(PipelineStage::parse))
            .registerConverter(Duration.class, createConverter(DurationParser::parseDuration))
            .registerConverter(
                Instant.class, createConverter(t -> UnitFormat.parseTime(t, Clock.systemUTC())))
            .setParameterExceptionHandler((e, arguments) -> handleUsageError(e))
            .setExecutionExceptionHandler((e, command, parsed) -> handleExecutionError(e));
    Map<String, String> exitCodeDescriptions = new LinkedHashMap<>();
    for (ExitCode exitCode : ExitCode.values()) {
      exitCodeDescriptions.put(String.valueOf(exitCode.getCode()), exitCode.getDescription());
    }
    parser
        .getCommandSpec()
        .usageMessage()
        .exitCodeList(exitCodeDescriptions)
        .abbreviateSynopsis(true);
    addHelpOption(parser);
    for (CommandLine command : parser.getSubcommands().values()) {
      addHelpOption(command);
      command
          .getCommandSpec()
          .usageMessage()
          .abbreviateSynopsis(true)
          .sortOptions(false)
          .descriptionHeading("%n")
          .parameterListHeading("%n");
    }
    return parser;
  }

  private static void addHelpOption(CommandLine command) {
    if (!command.getCommandSpec().helpCommand()) {
      command
          .getCommandSpec()
          .addOption(
              OptionSpec.builder("-h", "--help")
                  .usageHelp(true)
                  .description("Show this help.")
                  .build());
    }
  }

  private int handleUsageError(ParameterException e) {
    ConsolePrinter terminal = createTerminal(false);
    // Only the option name is printed, because a mistyped option may be followed by a password.
    terminal.printNotice(
        e instanceof UnmatchedArgumentException unmatched && !unmatched.getUnmatched().isEmpty()
            ? "Unknown argument: " + unmatched.getUnmatched().get(0).replaceFirst("(?s)=.*", "")
            : String.valueOf(e.getMessage()));
    UnmatchedArgumentException.printSuggestions(e, err);
    terminal.printNotice(
        "See: ./" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help");
    return ExitCode.USAGE.getCode();
  }

  private int handleExecutionError(Exception e) throws Exception {
    ExitCode exitCode;
    if (e instanceof AdminException failure) {
      exitCode = ExitCode.of(failure.getKind());
    } else if (e instanceof InvalidConfigurationException) {
      exitCode = ExitCode.USAGE;

    } else {
      throw e;
    }
    createTerminal(false).printNotice(String.valueOf(e.getMessage()));
    return exitCode.getCode();
  }

  /**
   * Returns a converter that reports the error message of {@code parser} without picocli's class
   * names.
   */
  private static <T> ITypeConverter<T> createConverter(Function<String, T> parser) {
    return text -> {
      try {
        return parser.apply(text);
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException(e.getMessage());
      }
    };
  }

  /** Reads the version from the jar's manifest. */
  static final class ManifestVersionProvider implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"Wakeline " + RootCommand.class.getPackage().getImplementationVersion()};
    }
  }
}
