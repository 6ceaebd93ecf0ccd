version: v2
lint:
  use:
    - STANDARD
    - COMMENTS
  ignore_only:
    # These values are spelled as the reasons are on the wire.
    ENUM_VALUE_PREFIX:
      - chainreaction/v1/error.proto
breaking:
  use:
    - FILE
  except:
    # The last release has none, and Go's generator refuses a file without one.
    - FILE_SAME_GO_PACKAGE
