; An installer for the bundle in dist\, for Inno Setup 6.3 or later: iscc packaging\windows\installer.iss /DVersion=X.Y.Z

[Setup]
AppId=paoding-desktop
AppName=Paoding Desktop
AppVersion={#Version}
DefaultDirName={autopf}\Paoding Desktop
PrivilegesRequired=lowest
DisableProgramGroupPage=yes
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
SetupIconFile=..\icons\paoding-desktop.ico
UninstallDisplayIcon={app}\paoding-tray.exe
OutputDir=..\..\dist
OutputBaseFilename=paoding-desktop-{#Version}-setup

[InstallDelete]
; An earlier version's libraries must not mix with these.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "..\..\dist\paoding-desktop\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Paoding Desktop"; Filename: "{app}\paoding-tray.exe"

[Registry]
; The app's own "start at login" entry.
Root: HKCU; Subkey: "Software\Microsoft\Windows\CurrentVersion\Run"; ValueType: none; ValueName: "paoding-desktop"; Flags: uninsdeletevalue dontcreatekey

[Run]
Filename: "{app}\paoding-tray.exe"; Description: "Start Paoding Desktop"; Flags: nowait postinstall skipifsilent

[UninstallRun]
Filename: "{app}\paoding.exe"; Parameters: "quit"; Flags: runhidden; RunOnceId: "quit"
