<!-- Gendarme's rules that find faults. Its other sets are matters of taste, or of .NET 2's conventions. -->
<gendarme>
  <ruleset name="default">
    <!-- It takes each view and size for a handle that needs freeing. -->
    <rules from="Gendarme.Rules.BadPractice.dll" include="*" exclude="PreferSafeHandleRule"/>
    <rules from="Gendarme.Rules.Concurrency.dll" include="*"/>
    <rules from="Gendarme.Rules.Correctness.dll" include="*"/>
    <!-- Callbacks must catch everything, SafeHandle throws once it is disposed of, and only Troupe makes its errors. -->
    <rules from="Gendarme.Rules.Exceptions.dll" include="*"
           exclude="DoNotSwallowErrorsCatchingNonSpecificExceptionsRule | UseObjectDisposedExceptionRule | MissingExceptionConstructorsRule"/>
    <!-- It cannot see the catch in Callbacks.Contain, and the cast of a size to int throws if that does not fit. -->
    <rules from="Gendarme.Rules.Interoperability.dll" include="*"
           exclude="DelegatesPassedToNativeCodeMustIncludeExceptionHandlingRule | DoNotAssumeIntPtrSizeRule"/>
    <rules from="Gendarme.Rules.Portability.dll" include="*"/>
  </ruleset>
</gendarme>
